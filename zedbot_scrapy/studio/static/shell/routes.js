// Every screen of the studio, by the name in `#/NAME?PARAMETERS`, and where it stands in the navigation.

import { annotatorScreen } from "../annotator/screen.js";
import { changesScreen } from "../dashboard/changes.js";
import { productScreen } from "../dashboard/product.js";
import { productsScreen } from "../dashboard/products.js";
import { shopScreen } from "../dashboard/shop.js";
import { shopsScreen } from "../dashboard/shops.js";
import { alertsScreen } from "../prices/alerts.js";
import { catalogueScreen } from "../prices/catalogue.js";
import { positionScreen } from "../prices/position.js";
import { myProductScreen } from "../prices/product.js";
import { reviewScreen } from "../prices/review.js";
import { termsScreen } from "../prices/terms.js";
import { referenceScreen } from "../reference.js";
import { captureScreen, startScreen } from "../start.js";

/**
 * @typedef {object} Route
 * @property {(parameters: URLSearchParams, signal: AbortSignal) => Promise<Element>} screen The signal says when it is left.
 * @property {string} section Its entry in the top bar, which leads to the first tab that the user may open.
 * @property {string} [tab] The words of its tab.
 * @property {string} [under] For a screen with no tab, the route whose tab is marked. With neither, no tabs are shown.
 * @property {"editor" | "admin"} [role] Others see no tab for it, and cannot open it.
 * @property {boolean} [needsAccount] Only a team's server has it.
 * @property {string[]} [counts] The figures of `GET /today/waiting` whose sum its tab shows.
 */

/** @type {Record<string, Route>} */
export const ROUTES = {
  position: { screen: positionScreen, section: "My prices", tab: "Position" },
  "my-product": { screen: myProductScreen, section: "My prices", under: "position" },
  review: { screen: reviewScreen, section: "My prices", tab: "Review", counts: ["matches"] },
  catalogue: { screen: catalogueScreen, section: "My prices", tab: "Catalogue" },
  terms: { screen: termsScreen, section: "My prices", tab: "Terms" },

  // The market's screens go here, as the section "Market".

  shops: { screen: shopsScreen, section: "Shops", tab: "All shops" },
  shop: { screen: shopScreen, section: "Shops", under: "shops" },
  products: { screen: productsScreen, section: "Shops", tab: "Products" },
  product: { screen: productScreen, section: "Shops", under: "products" },
  changes: { screen: changesScreen, section: "Shops", tab: "Changes" },
  wrappers: { screen: startScreen, section: "Shops", tab: "Wrappers", role: "editor" },
  capture: { screen: captureScreen, section: "Shops", under: "wrappers", role: "editor" },
  annotate: { screen: annotatorScreen, section: "Shops", role: "editor" },

  alerts: { screen: alertsScreen, section: "Settings", tab: "Alerts" },
  api: { screen: referenceScreen, section: "Settings", tab: "API" },
};
