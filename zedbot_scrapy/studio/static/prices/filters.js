// The controls that limit a list to a part of my catalogue.

import { choice } from "../dashboard/parts.js";

export const STOCKS = [
  ["", "Any stock"],
  ["true", "In stock"],
  ["false", "Sold out"],
];
export const LOWEST_PRICES = [
  ["", "With or without a MAP"],
  ["true", "With a MAP"],
  ["false", "Without a MAP"],
];

const namesChoice = (name, all, names) => choice(name, [["", all], ...names.map((each) => [each, each])]);

/** By their names in a request. `choices` is the answer of `GET /positions/filters`. */
export const catalogueControls = ({ brands, categories, tags }) => ({
  brand: namesChoice("Brand", "All brands", brands),
  category: namesChoice("Category", "All categories", categories),
  tag: namesChoice("Tag", "All tags", tags),
  in_stock: choice("My stock", STOCKS),
  has_map: choice("Lowest advertised price (MAP)", LOWEST_PRICES),
});

export const competitorChoice = ({ competitors }) =>
  choice("Competitor", [["", "All competitors"], ...competitors.map(({ id, name }) => [id, name])]);
