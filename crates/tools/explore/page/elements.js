// Making elements. Text only ever becomes text nodes, never markup.

/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: Event) => void)>} Attributes */
/** @typedef {Node | string | null | undefined | false} Child */

/** @type {At} */
const NOWHERE = [0, 0];

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== null && value !== undefined && value !== false)
      element.setAttribute(name, String(value));
  }
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
function html(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * The names whose condition holds.
 * @param {Record<string, unknown>} names
 */
function classes(names) {
  return Object.keys(names)
    .filter((name) => names[name])
    .join(" ");
}

/**
 * A titled part of a pane; gives its body.
 * @param {HTMLElement} parent
 * @param {string} title
 * @param {string} [style]
 */
function panel(parent, title, style) {
  const body = html("div", { class: "body" });
  parent.append(html("div", { class: "panel", style }, html("h2", {}, title), body));
  return body;
}

/**
 * @param {HTMLElement} body
 * @param {string} title
 */
function retitle(body, title) {
  body.previousElementSibling?.replaceChildren(title);
}

/**
 * Panels above each other.
 * @param {HTMLElement} parent
 * @param {string} [style]
 */
function column(parent, style) {
  return parent.appendChild(html("div", { class: "column", style }));
}

/**
 * Words with code between backticks.
 * @param {string} text
 */
function prose(text) {
  return text.split("`").map((piece, index) => (index % 2 ? html("code", {}, piece) : piece));
}

/**
 * @param {string} text
 * @param {number} most
 */
function shorten(text, most) {
  return text.length > most ? text.slice(0, most - 1) + "…" : text;
}

/** @param {number} count */
function indexes(count) {
  return Array.from({ length: count }, (_, index) => index);
}

/** @param {number[]} numbers */
function largest(numbers) {
  return numbers.reduce((most, number) => Math.max(most, number), 0);
}

/**
 * One of the style sheet's eight hues.
 * @param {number} number
 */
function hue(number) {
  return `--hue: var(--hue${number % 8})`;
}
