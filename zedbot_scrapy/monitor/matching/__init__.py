"""Link competitors' offers to the user's products, and keep the user's decisions. docs/matching.md gives the method."""
