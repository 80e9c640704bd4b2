// Show a shop's page in a frame where no script can run, built node by node from the server's own tree.

import { ask } from "../api.js";
import { h, SVG } from "../dom.js";

const HTML = "http://www.w3.org/1999/xhtml";
const STYLE = "* { cursor: crosshair !important; user-select: text !important; scroll-behavior: auto !important }";
const PLAIN_STYLE =
  "body { font: 15px/1.5 system-ui } img { max-width: 160px; max-height: 160px } svg { max-height: 24px }";

export class Frame {
  /** The page's nodes by the server's numbers, and back. */
  nodes = new Map();
  numbers = new Map();

  /** `isPlain` leaves the shop's styles out, which shows what they hide. */
  constructor(pageId, isPlain) {
    this.pageId = pageId;
    this.isPlain = isPlain;
    this.element = h("iframe", {
      src: `/frame/${pageId}`,
      sandbox: "allow-same-origin",
      title: "The shop's page",
      tabindex: "-1",
    });
    const loaded = new Promise((resolve) => this.element.addEventListener("load", resolve, { once: true }));
    this.ready = Promise.all([ask("page", { name: pageId }), loaded]).then(([page]) => this.#build(page));
  }

  #build({ base, nodes }) {
    this.document = this.element.contentDocument;
    const page = this.document;
    if (!page) return;
    page.head.append(Object.assign(page.createElement("base"), { href: base }));
    const own = [
      page.head.firstChild,
      Object.assign(page.createElement("style"), { textContent: STYLE + (this.isPlain ? PLAIN_STYLE : "") }),
    ];
    for (const [number, parentNumber, tagOrText, attributes] of nodes) {
      const parent = this.nodes.get(parentNumber);
      if (parentNumber !== null && (!parent || (this.isPlain && attributes && /^(style|link)$/.test(tagOrText))))
        continue;
      const node = attributes ? this.#element(tagOrText, attributes, parent) : page.createTextNode(tagOrText);
      // A form's fields shadow its methods, so the method comes from the prototype.
      if (parent) Node.prototype.appendChild.call(parent, node);
      this.nodes.set(number, node);
      this.numbers.set(node, number);
    }
    const root = this.nodes.get(0);
    root.querySelector("head").prepend(...own);
    page.documentElement.replaceWith(root);
    for (const type of ["click", "auxclick", "submit", "dragstart", "contextmenu"]) {
      page.addEventListener(type, (event) => event.preventDefault());
    }
  }

  /** Resolves once the shop's styles have given the page its shape. */
  styled() {
    const links = [...this.document.querySelectorAll("link")].filter((link) => !link.sheet);
    const settled = (link) =>
      new Promise((resolve) => {
        link.addEventListener("load", resolve);
        link.addEventListener("error", resolve);
      });
    return Promise.all(links.map(settled));
  }

  /** HTML's parser accepts names that the DOM refuses. */
  #element(tag, attributes, parent) {
    const isSvg = tag === "svg" || (parent?.namespaceURI === SVG && parent.localName !== "foreignObject");
    const element = this.document.createElementNS(isSvg ? SVG : HTML, /^[a-z][\w-]*$/i.test(tag) ? tag : "span");
    for (const [name, value] of Object.entries(attributes)) {
      if (/^[a-z_][\w:.-]*$/i.test(name) && !(this.isPlain && /^(style|hidden)$/.test(name)))
        element.setAttribute(name, value);
    }
    return element;
  }

  /** The box around some nodes, in the frame's viewport; null if none of them shows. */
  boxOf(nodes) {
    const boxes = nodes
      .filter(Boolean)
      .map((node) => this.#rectangle(node))
      .filter((box) => box.width && box.height);
    if (!boxes.length) return null;
    const edge = (choose, side) => choose(...boxes.map((box) => box[side]));
    return {
      left: edge(Math.min, "left"),
      top: edge(Math.min, "top"),
      right: edge(Math.max, "right"),
      bottom: edge(Math.max, "bottom"),
    };
  }

  #rectangle(node) {
    if (node.nodeType === Node.ELEMENT_NODE) return Element.prototype.getBoundingClientRect.call(node);
    const range = this.document.createRange();
    range.selectNodeContents(node);
    return range.getBoundingClientRect();
  }

  reveal(node) {
    const box = this.boxOf([node]);
    if (box && (box.top < 0 || box.bottom > this.element.clientHeight)) {
      (node.nodeType === Node.TEXT_NODE ? node.parentNode : node).scrollIntoView({ block: "center" });
    }
  }
}
