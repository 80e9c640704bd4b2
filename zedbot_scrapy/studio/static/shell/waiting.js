// How much waits for a decision, as the tabs show it.

/** Have the tabs count again. Call it after a decision. */
export const recount = () => dispatchEvent(new Event("recount"));
