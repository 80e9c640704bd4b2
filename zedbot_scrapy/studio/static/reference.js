// The API's reference, drawn from its OpenAPI document.

import { api, download } from "./api.js";
import { h } from "./dom.js";
import { actionButton, badge, card, table } from "./widgets.js";

const lastPart = (reference) => reference.split("/").at(-1);

/** A schema's type in a few words. */
function typeOf(schema) {
  if (schema.$ref) return lastPart(schema.$ref);
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" or ");
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(", ");
  if (schema.type === "array") return `list of ${typeOf(schema.items ?? {})}`;
  return schema.format ?? schema.type ?? "any";
}

const fieldRow = (name, schema, isRequired) => [
  [h("code", null, name), isRequired && h("small", null, "required")],
  typeOf(schema),
  schema.description,
];

const fieldTable = (heading, rows) => rows.length > 0 && table([heading, "Type", "Meaning"], rows);

function contentLine(title, content) {
  const [first] = Object.values(content ?? {});
  return first && h("p", null, `${title}: `, h("code", null, first.schema ? typeOf(first.schema) : "a file"));
}

function operationEntry({ method, path, operation }) {
  const [success] = Object.values(operation.responses);
  const parameters = (operation.parameters ?? []).map(({ name, schema, required }) => fieldRow(name, schema, required));
  return h(
    "details",
    null,
    h(
      "summary",
      null,
      h("code", null, `${method.toUpperCase()} ${path}`),
      badge("plain", operation["x-role"] ?? "open"),
    ),
    h("p", null, operation.description ?? operation.summary),
    fieldTable("Parameter", parameters),
    contentLine("Body", operation.requestBody?.content),
    contentLine("Answer", success.content),
  );
}

function schemaEntry([name, schema]) {
  const fields = Object.entries(schema.properties ?? {});
  const rows = fields.map(([field, inner]) => fieldRow(field, inner, schema.required?.includes(field)));
  return h(
    "details",
    null,
    h("summary", null, h("code", null, name)),
    h("p", null, schema.enum ? typeOf(schema) : schema.description),
    fieldTable("Field", rows),
  );
}

export async function referenceScreen() {
  const { info, paths, components } = await api.get("/openapi.json");
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ method, path, operation })),
  );
  const subjects = [...Map.groupBy(operations, ({ operation }) => operation.tags[0])];
  const save = () => download("/openapi.json", {}, "openapi.json");
  return h(
    "div.page.reference",
    null,
    h("div.intro", null, h("h1", null, "The API"), actionButton("button", "OpenAPI document", save)),
    h("p.muted", null, "Send ", h("code", null, "Authorization: Bearer TOKEN"), ". ", info.description),
    subjects.map(([subject, entries]) => card(subject, entries.map(operationEntry))),
    card("Types", Object.entries(components.schemas).map(schemaEntry)),
  );
}
