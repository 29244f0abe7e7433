// One card: the resources that share some hunks, those hunks, and the whole of one resource as their context.

import { counted, disclosure, element, filterLink } from "./dom.js";
import { ROW_HEIGHT, drawHunkLines, drawManifest } from "./lines.js";

/** @import { Canvas } from "./lines.js" */
/** @import { Card, Hunk, Match, Resource } from "./model.js" */

/** The rest of a card's resources, or of a hunk's origins, is folded. */
const OPEN_NAMES = 3;
const NAMES_PER_BLOCK = 50;
const HUNKS_PER_BLOCK = 30;
const HEAD_HEIGHT = 105;
const FIELD_HEIGHT = 28;

/**
 * What the reader has unfolded. It outlives a card's elements, which go when they are out of sight.
 * @type {WeakMap<Card, {isOpen: boolean, resource?: Resource, unfolded: Set<number>}>}
 */
const contexts = new WeakMap();

/** @param {Match} match */
export function cardHeight({ card }) {
  return card.hunks.reduce((sum, hunk) => sum + hunkHeight(hunk), HEAD_HEIGHT);
}

/** @param {Hunk} hunk */
function hunkHeight(hunk) {
  return FIELD_HEIGHT + hunk.lines.length * ROW_HEIGHT;
}

/**
 * @param {Match} match
 * @param {number} index
 * @param {Canvas} canvas
 */
export function drawCard(match, index, canvas) {
  const context = drawContext(match, canvas);
  const showContext = () => {
    if (!context) return;
    context.open = true;
    context.querySelector("summary")?.focus();
  };
  const wanted = new Set(match.resources);
  const hunks = canvas.viewport.blocks(match.card.hunks, HUNKS_PER_BLOCK, hunkHeight, (hunk) => {
    const field = element("code", {}, [hunk.field || "the whole object"]);
    const head = element("div", { class: "field" }, [field, drawOrigins(hunk, wanted, canvas)]);
    return element("div", { class: "hunk" }, [head, drawHunkLines(hunk.lines, canvas, showContext)]);
  });
  const attributes = { class: "card", tabindex: "-1", "data-index": `${index}`, "aria-labelledby": `card-${index}` };
  return element("article", attributes, [drawHead(match, index, canvas), ...hunks, context ?? ""]);
}

/**
 * @param {Match} match
 * @param {number} index
 * @param {Canvas} canvas
 */
function drawHead({ card, resources }, index, canvas) {
  const title = element("h3", { id: `card-${index}` });
  for (const fate of new Set(resources.map((resource) => resource.fate))) {
    title.append(element("span", { class: `badge ${fate}` }, [fate]), " ");
  }
  const hasOneTitle = resources.every((resource) => resource.title === resources[0].title);
  title.append(hasOneTitle ? resources[0].title : card.title);
  const head = element("div", { class: "card-head" }, [title]);
  for (const note of card.notes) head.append(element("p", {}, [note]));

  const hasOneReason = resources.every((resource) => resource.reason === resources[0].reason);
  if (hasOneReason && resources[0].reason) head.append(element("p", {}, withCode(`since ${resources[0].reason}`)));
  const names = foldedList(resources, canvas, (resource) => {
    const name = hasOneTitle ? resource.target.name : fullName(resource);
    const reason = hasOneReason || !resource.reason ? [] : withCode(`, since ${resource.reason}`);
    const lead = hasOneTitle ? "in " : "";
    return element("div", { class: "quiet" }, [lead, filterLink({ object: resource.anchor }, [name]), ...reason]);
  });
  head.append(...names);
  const others = card.resources.length - resources.length;
  if (others > 0) head.append(element("div", { class: "quiet" }, [`shared with ${counted(others, "other object")}`]));
  return head;
}

/** @param {Resource} resource */
function fullName(resource) {
  return `${resource.title} in ${resource.target.name}`;
}

/**
 * A message, with what it has in backticks as code.
 * @param {string} message
 */
function withCode(message) {
  const parts = message.split("`");
  if (parts.length % 2 === 0) return [message];
  return parts.map((part, index) => (index % 2 === 1 ? element("code", {}, [part]) : part));
}

/**
 * @param {Hunk} hunk
 * @param {Set<Resource>} wanted
 * @param {Canvas} canvas
 */
function drawOrigins(hunk, wanted, canvas) {
  const own = hunk.origins.filter((origin) => wanted.has(origin.resource));
  const places = [...new Set(own.map((origin) => origin.place))];
  return element("div", { class: "origins" }, foldedList(places, canvas, drawPlace));
}

/** @param {string} place */
function drawPlace(place) {
  return element("div", { class: "place" }, [place]);
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {Canvas} canvas
 * @param {(item: Item) => HTMLElement} draw
 */
function foldedList(items, { viewport }, draw) {
  if (items.length <= OPEN_NAMES + 1) return items.map(draw);
  const drawRest = () => viewport.blocks(items.slice(OPEN_NAMES), NAMES_PER_BLOCK, () => ROW_HEIGHT, draw);
  return [...items.slice(0, OPEN_NAMES).map(draw), disclosure(`and ${items.length - OPEN_NAMES} more`, drawRest)];
}

/**
 * @param {Match} match
 * @param {Canvas} canvas
 */
function drawContext({ card, resources }, canvas) {
  const choices = resources.filter((resource) => resource.manifest);
  if (choices.length === 0) return null;
  const state = contexts.get(card) ?? { isOpen: false, unfolded: new Set() };
  contexts.set(card, state);

  const drawContent = () => {
    const holder = element("div");
    const show = (/** @type {Resource} */ resource) => {
      if (resource !== state.resource) state.unfolded = new Set();
      state.resource = resource;
      holder.replaceChildren(drawManifest(resource.manifest?.() ?? [], canvas, state.unfolded));
    };
    const chosen = Math.max(0, choices.findIndex((resource) => resource === state.resource));
    show(choices[chosen]);
    if (choices.length === 1) return [holder];
    const options = choices.map((resource) => element("option", {}, [fullName(resource)]));
    const select = element("select", { "aria-label": "Object" }, options);
    select.selectedIndex = chosen;
    select.addEventListener("change", () => show(choices[select.selectedIndex]));
    return [element("p", {}, [select]), holder];
  };
  const details = disclosure("In context", drawContent, state.isOpen);
  details.className = "context";
  details.addEventListener("toggle", () => {
    state.isOpen = details.open;
  });
  return details;
}
