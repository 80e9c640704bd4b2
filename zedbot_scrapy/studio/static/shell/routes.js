// Every screen of the studio, by the name in `#/NAME?PARAMETERS`, and where it stands in the navigation.

import { annotatorScreen } from "../annotator/screen.js";
import { settleScreen } from "../annotator/settle.js";
import { changesScreen } from "../dashboard/changes.js";
import { productScreen } from "../dashboard/product.js";
import { productsScreen } from "../dashboard/products.js";
import { shopScreen } from "../dashboard/shop.js";
import { shopsScreen } from "../dashboard/shops.js";
import { catalogueScreen } from "../prices/catalogue.js";
import { doubtsScreen } from "../prices/doubts.js";
import { groupsScreen } from "../prices/groups.js";
import {
  breachesScreen,
  missingScreen,
  promotionsScreen,
  roomScreen,
  soleStockScreen,
} from "../prices/market/findings.js";
import { indexesScreen } from "../prices/market/indexes.js";
import { positionScreen } from "../prices/position.js";
import { myProductScreen } from "../prices/product.js";
import { reviewScreen } from "../prices/review.js";
import { importFileScreen } from "../prices/setting/import-file.js";
import { ruleScreen } from "../prices/setting/rule.js";
import { rulesScreen } from "../prices/setting/rules.js";
import { suggestionsScreen } from "../prices/setting/suggestions.js";
import { termsScreen } from "../prices/terms.js";
import { referenceScreen } from "../reference.js";
import { accountScreen } from "../settings/account.js";
import { alertsScreen } from "../settings/alerts.js";
import { backupsScreen } from "../settings/backups.js";
import { channelsScreen } from "../settings/channels.js";
import { hostsScreen } from "../settings/hosts.js";
import { nightScreen } from "../settings/nights.js";
import { scheduleScreen } from "../settings/schedule.js";
import { usersScreen } from "../settings/users.js";
import { captureScreen, startScreen } from "../start.js";
import { todayScreen } from "../today/screen.js";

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
  today: { screen: todayScreen, section: "Today", tab: "Today" },

  position: { screen: positionScreen, section: "My prices", tab: "Position" },
  "my-product": { screen: myProductScreen, section: "My prices", under: "position" },
  suggestions: { screen: suggestionsScreen, section: "My prices", tab: "Prices to set", counts: ["suggestions"] },
  rules: { screen: rulesScreen, section: "My prices", under: "suggestions" },
  rule: { screen: ruleScreen, section: "My prices", under: "suggestions", role: "editor" },
  "import-file": { screen: importFileScreen, section: "My prices", under: "suggestions" },
  review: { screen: reviewScreen, section: "My prices", tab: "Review", counts: ["matches"] },
  "review-groups": { screen: groupsScreen, section: "My prices", under: "review" },
  doubts: { screen: doubtsScreen, section: "My prices", tab: "Doubts", counts: ["doubtful_prices", "doubted_layouts"] },
  settle: { screen: settleScreen, section: "My prices" },
  catalogue: { screen: catalogueScreen, section: "My prices", tab: "Catalogue" },
  terms: { screen: termsScreen, section: "My prices", tab: "Terms" },

  market: { screen: indexesScreen, section: "Market", tab: "Price index" },
  promotions: { screen: promotionsScreen, section: "Market", tab: "Promotions" },
  breaches: { screen: breachesScreen, section: "Market", tab: "MAP breaches" },
  room: { screen: roomScreen, section: "Market", tab: "Room to rise" },
  "sole-stock": { screen: soleStockScreen, section: "Market", under: "room" },
  missing: { screen: missingScreen, section: "Market", tab: "Not in my range" },

  shops: { screen: shopsScreen, section: "Shops", tab: "All shops" },
  shop: { screen: shopScreen, section: "Shops", under: "shops" },
  products: { screen: productsScreen, section: "Shops", tab: "Products" },
  product: { screen: productScreen, section: "Shops", under: "products" },
  changes: { screen: changesScreen, section: "Shops", tab: "Changes" },
  wrappers: { screen: startScreen, section: "Shops", tab: "Wrappers", role: "editor" },
  capture: { screen: captureScreen, section: "Shops", under: "wrappers", role: "editor" },
  annotate: { screen: annotatorScreen, section: "Shops", role: "editor" },

  schedule: { screen: scheduleScreen, section: "Settings", tab: "Schedule" },
  night: { screen: nightScreen, section: "Settings", under: "schedule" },
  alerts: { screen: alertsScreen, section: "Settings", tab: "Alerts" },
  channels: { screen: channelsScreen, section: "Settings", tab: "Channels", role: "admin" },
  users: { screen: usersScreen, section: "Settings", tab: "Users", role: "admin", needsAccount: true },
  hosts: { screen: hostsScreen, section: "Settings", tab: "Allowed hosts", role: "admin", needsAccount: true },
  backups: { screen: backupsScreen, section: "Settings", tab: "Backups", role: "admin" },
  account: { screen: accountScreen, section: "Settings", tab: "My login", needsAccount: true },
  api: { screen: referenceScreen, section: "Settings", tab: "API" },
};
