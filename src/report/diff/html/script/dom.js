// Making elements. A string always becomes a text node, so users' text is never read as markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes = {}, children = []) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  for (const child of children) made.append(child);
  return made;
}

/**
 * @template {HTMLElement} Type
 * @param {string} id
 * @param {new () => Type} type
 */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page lacks #${id}`);
  return found;
}

/**
 * @param {Record<string, string>} filters
 * @param {(Node | string)[]} children
 */
export function filterLink(filters, children) {
  return element("a", { href: `#${new URLSearchParams(filters)}` }, children);
}

/**
 * A `details` whose content is made only when it opens.
 * @param {string} summary
 * @param {() => Node[]} draw
 * @param {boolean} isOpen
 */
export function disclosure(summary, draw, isOpen = false) {
  const details = element("details", {}, [element("summary", {}, [summary])]);
  const fill = () => {
    if (details.open && details.childElementCount === 1) details.append(...draw());
  };
  details.open = isOpen;
  details.addEventListener("toggle", fill);
  fill();
  return details;
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}
