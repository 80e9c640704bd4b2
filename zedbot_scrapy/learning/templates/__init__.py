"""Learn templates from pages alone: clustering, RoadRunner and landmarks."""
