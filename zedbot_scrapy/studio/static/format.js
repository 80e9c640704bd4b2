// Values as people read them.

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const percent = (share) => `${share > 0.99 && share < 1 ? 99 : Math.round(share * 100)}%`;
export const money = ({ price, currency }) => (price == null ? "" : `${price} ${currency ?? ""}`.trim());

const ACRONYMS = new Set(["id", "sku", "gtin", "mpn", "url"]);

/** "regular_price" or "InStock" as words. */
export function label(name) {
  const words = name
    .replaceAll("_", " ")
    .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
    .toLowerCase();
  return ACRONYMS.has(words) ? words.toUpperCase() : words.charAt(0).toUpperCase() + words.slice(1);
}

/** Any value of a record on one line. */
export function oneLine(value) {
  if (Array.isArray(value)) return value.map(oneLine).join(" · ");
  return value && typeof value === "object" ? Object.values(value).map(oneLine).join(", ") : String(value ?? "");
}

export const parseTime = (text) => new Date(text);
export const day = (date) => new Date(`${date}T00:00`).toLocaleDateString(undefined, { dateStyle: "medium" });
export const moment = (text) => parseTime(text).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

const UNITS = [
  { name: "day", seconds: 86400 },
  { name: "hour", seconds: 3600 },
  { name: "minute", seconds: 60 },
];

export function ago(text) {
  const seconds = (Date.now() - parseTime(text).getTime()) / 1000;
  const unit = UNITS.find((each) => seconds >= each.seconds);
  return unit ? `${count(Math.floor(seconds / unit.seconds), unit.name)} ago` : "just now";
}

/** A record's fields, without those that every record has. */
export function fieldsOf(records) {
  const stamped = new Set(["url", "page_url", "site", "score", "fetched_at"]);
  return [...new Set(records.flatMap(Object.keys))].filter((name) => !stamped.has(name));
}
