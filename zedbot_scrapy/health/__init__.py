"""Whether a run is sound, and how to mend its wrapper. Nothing here touches the network or the database."""
