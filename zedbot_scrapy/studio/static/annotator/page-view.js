// The shop's page, and all that happens on it: hovering, choosing a node, and pointing out a list's second entry.

import { fill, h } from "../dom.js";
import { label } from "../format.js";
import { icon } from "../icons.js";
import { checkbox, toast } from "../widgets.js";
import { Frame } from "./frame.js";
import { fieldMenu } from "./menu.js";
import { draw, marksOf } from "./overlay.js";
import { currentPage, edit, session } from "./session.js";
import { selectedPart, stops, targetAt, textOf, wider } from "./targets.js";

const PAGE_TURNS = { PageUp: -0.8, PageDown: 0.8 };
const flattened = (fields) => fields.flatMap((field) => [field, ...flattened(field.children)]);

export class PageView {
  #frame = null;
  #cursor = null;
  #menu = null;
  /** The first click of a list, until the second comes. */
  #firstEntry = null;
  #litPath = null;
  #isPlain = false;
  #isDrawDue = false;

  #overlay = h("div.overlay", { "aria-hidden": "true" });
  #prompt = h("div.prompt", { role: "status" });
  #speech = h("span.unseen", { "aria-live": "polite" });
  #viewport = h(
    "div.viewport",
    {
      tabindex: "0",
      role: "application",
      "aria-label": "The page. Up and down move, left widens, Enter chooses.",
      onkeydown: (event) => event.target === this.#viewport && this.#onKey(event),
    },
    this.#overlay,
    this.#speech,
  );

  tools = h(
    "div.tools",
    null,
    h("input", {
      type: "search",
      placeholder: "Find text on the page",
      "aria-label": "Find text on the page",
      onkeydown: (event) => this.#onFind(event),
    }),
    checkbox("Show hidden parts", { onchange: (event) => this.#setPlain(event.target.checked) }),
    this.#prompt,
  );

  element = this.#viewport;

  constructor(signal) {
    const observer = new ResizeObserver(() => this.#redraw());
    observer.observe(this.#viewport);
    signal.addEventListener("abort", () => observer.disconnect());
    document.addEventListener("pointerdown", (event) => this.#menu?.contains(event.target) || this.#closeMenu(), {
      signal,
    });
  }

  update(isBackground) {
    if (!isBackground) this.#awaitSecond(null);
    if (this.#frame?.pageId === session.pageId && this.#frame.isPlain === this.#isPlain) return this.#redraw();
    this.#closeMenu();
    this.#frame?.element.remove();
    const frame = new Frame(session.pageId, this.#isPlain);
    this.#frame = frame;
    fill(this.#overlay);
    this.#viewport.prepend(frame.element);
    frame.ready.then(() => frame === this.#frame && frame.document && this.#listen(frame));
  }

  /** Make one field's matches stand out, and with `scroll` bring the first into view. */
  light(field, scroll) {
    this.#litPath = field?.path;
    const first = field?.marks[0]?.map((number) => this.#frame?.nodes.get(number)).find(Boolean);
    if (scroll && first) this.#frame.reveal(first);
    this.#redraw();
  }

  #setPlain(isPlain) {
    this.#isPlain = isPlain;
    this.update();
  }

  #listen(frame) {
    const on = (type, listener) => frame.document.addEventListener(type, listener, true);
    on("mousemove", (event) => this.#menu || this.#point(targetAt(frame, event)));
    on("mouseout", (event) => this.#menu || event.relatedTarget || this.#point(null));
    on("mouseup", (event) => this.#onRelease(event));
    on("scroll", () => this.#redraw());
    on("load", () => this.#redraw());
    frame.document.fonts.addEventListener("loadingdone", () => this.#redraw());
    this.#redraw();
    this.#revealRecord(frame);
  }

  /** Start at the record and not at the shop's menus, once the styles have given the page its shape. */
  async #revealRecord(frame) {
    await frame.styled();
    const first = frame.nodes.get(currentPage()?.fields[0]?.marks[0]?.[0]);
    if (first && frame === this.#frame && !frame.document.documentElement.scrollTop) frame.reveal(first);
  }

  #onRelease(event) {
    const { node, part } = selectedPart(this.#frame, event) ?? { node: targetAt(this.#frame, event) };
    const wasOpen = this.#menu && node === this.#cursor && !part;
    this.#closeMenu();
    this.#viewport.focus();
    if (node && !wasOpen) this.#choose(node, part);
  }

  #onKey(event) {
    const moves = {
      ArrowDown: () => this.#step(1),
      ArrowUp: () => this.#step(-1),
      ArrowLeft: () => this.#cursor && wider(this.#cursor),
      ArrowRight: () => stops(this.#frame).find((node) => node !== this.#cursor && this.#cursor?.contains(node)),
    };
    if (event.key in moves) this.#moveTo(moves[event.key]() ?? this.#cursor);
    else if (event.key === "Enter" && this.#cursor) this.#choose(this.#cursor);
    else if (event.key in PAGE_TURNS)
      this.#frame.element.contentWindow.scrollBy(0, PAGE_TURNS[event.key] * this.#viewport.clientHeight);
    else if (event.key === "Escape") this.#awaitSecond(null);
    else return;
    event.preventDefault();
  }

  #onFind(event) {
    const wanted = event.target.value.trim().toLowerCase();
    if (event.key !== "Enter" || !wanted) return;
    event.preventDefault();
    const found = stops(this.#frame).filter((node) => textOf(node).toLowerCase().includes(wanted));
    if (!found.length) return toast("The page does not show this text. Try “Show hidden parts”.", "bad");
    this.#moveTo(this.#step(1, found) ?? found[0]);
    this.#viewport.focus();
  }

  #step(direction, among = stops(this.#frame)) {
    const { numbers } = this.#frame;
    if (!numbers.has(this.#cursor)) return among.find((node) => this.#frame.boxOf([node])?.top >= 0);
    const from = numbers.get(this.#cursor);
    return direction > 0
      ? among.find((node) => numbers.get(node) > from)
      : among.findLast((node) => numbers.get(node) < from);
  }

  #moveTo(node) {
    if (!node) return;
    this.#frame.reveal(node);
    this.#point(node);
    fill(this.#speech, textOf(node).slice(0, 200) || "Picture");
  }

  #point(node) {
    if (node !== this.#cursor) this.#redraw();
    this.#cursor = node;
  }

  #choose(node, part) {
    this.#point(node);
    const click = (wanted) => ({ page: session.pageId, node: this.#frame.numbers.get(node), part: wanted });
    if (this.#firstEntry) return this.#teach(this.#firstEntry.path, [this.#firstEntry.click, click(part)]);
    const fields = flattened(currentPage().fields);
    const holds = (field) =>
      field.is_group && field.marks.flat().some((number) => this.#frame.nodes.get(number)?.contains(node));
    const { element, focus } = fieldMenu({
      node,
      part,
      schema: session.preview.schema,
      group: fields.findLast(holds)?.path.split(".") ?? [],
      taken: new Set(fields.map((field) => field.path)),
      onchoose: (path, wanted) => this.#teach(path, [click(wanted)]),
      onwider: () => this.#choose(wider(node)),
      onclose: () => this.#leaveMenu(),
    });
    this.#closeMenu();
    this.#menu = element;
    this.#viewport.append(element);
    const place = () => this.#place(element, this.#frame.boxOf([node]) ?? { left: 0, right: 0, top: 0, bottom: 0 });
    place();
    // It grows when the user goes back from a group to all fields.
    new ResizeObserver(() => element.offsetTop + element.offsetHeight > this.#viewport.clientHeight && place()).observe(
      element,
    );
    focus();
  }

  /** Below the node if there is room, or else beside it, where it hides the least of the text that follows. */
  #place(menu, box) {
    const gap = 10;
    const spare = {
      x: this.#viewport.clientWidth - menu.offsetWidth - gap,
      y: this.#viewport.clientHeight - menu.offsetHeight - gap,
    };
    const before = box.left - menu.offsetWidth - gap;
    const beside = before >= gap || box.right + gap > spare.x ? before : box.right + gap;
    const [left, top] = box.bottom + gap <= spare.y ? [box.left, box.bottom + gap] : [beside, box.top];
    menu.style.left = `${Math.max(gap, Math.min(left, spare.x))}px`;
    menu.style.top = `${Math.max(gap, Math.min(top, spare.y))}px`;
  }

  #closeMenu() {
    this.#menu?.remove();
    this.#menu = null;
  }

  #leaveMenu() {
    this.#closeMenu();
    this.#frame.document.getSelection().removeAllRanges();
    this.#viewport.focus();
  }

  async #teach(path, clicks) {
    this.#leaveMenu();
    const { new_list: list } = await edit("annotate", { path, clicks }, { amend: clicks.length > 1 });
    if (list) this.#awaitSecond({ path, click: clicks[0] });
    this.element.dispatchEvent(new CustomEvent("taught", { detail: path.join("."), bubbles: true }));
  }

  #awaitSecond(firstEntry) {
    this.#firstEntry = firstEntry;
    fill(
      this.#prompt,
      firstEntry && [
        icon("pointer"),
        h(
          "p",
          null,
          "Now click ",
          h("strong", null, firstEntry.path.map(label).join(" › ")),
          " in another entry of the list.",
        ),
        h("button.small", { onclick: () => this.#awaitSecond(null) }, "The list is right"),
      ],
    );
  }

  #redraw() {
    if (this.#isDrawDue) return;
    this.#isDrawDue = true;
    requestAnimationFrame(() => {
      this.#isDrawDue = false;
      const [frame, page] = [this.#frame, currentPage()];
      if (!frame?.document || !page) return;
      const records = page.entries.map((numbers) => ({ numbers, kind: "entry" }));
      const cursor = { numbers: [frame.numbers.get(this.#cursor)], kind: "cursor" };
      draw(this.#overlay, frame, [...records, ...marksOf(page.fields, session.preview.schema), cursor], this.#litPath);
    });
  }
}
