// The controls and the keys. The filters live in the address, so that each view has a link.

import { cardHeight, drawCard } from "./cards.js";
import { byId, counted, element } from "./dom.js";
import { Viewport } from "./lazy.js";
import { FILTER_NAMES, decode, grouped, matching } from "./model.js";
import { Tree } from "./tree.js";

/** @import { Filters, Match, Resource, Target } from "./model.js" */

const CARDS_PER_BLOCK = 12;
/** The same width as in the style. */
const narrow = matchMedia("(max-width: 50rem)");

const diff = decode(JSON.parse(byId("data", HTMLScriptElement).text));
const controls = {
  q: byId("q", HTMLInputElement),
  fate: byId("fate", HTMLSelectElement),
  kind: byId("kind", HTMLSelectElement),
  cluster: byId("cluster", HTMLSelectElement),
};
const layout = byId("layout", HTMLSelectElement);
const drawAll = byId("draw-all", HTMLInputElement);
const toolbarBox = byId("toolbar", HTMLElement);
const changes = byId("changes", HTMLElement);
const cardList = byId("cards", HTMLElement);
const keysDialog = byId("keys", HTMLDialogElement);
const cardViewport = new Viewport(null);
const tree = new Tree(byId("tree", HTMLElement));

let chosenFilters = filtersOf(location.hash);
/** @type {Match[]} */
let shownMatches = [];

/** @param {string} hash */
function filtersOf(hash) {
  const parameters = new URLSearchParams(hash.slice(1));
  return /** @type {Filters} */ (Object.fromEntries(FILTER_NAMES.map((name) => [name, parameters.get(name) ?? ""])));
}

function isFiltered() {
  return Object.values(chosenFilters).some(Boolean);
}

/** @param {Filters} filters */
function choose(filters) {
  chosenFilters = filters;
  drawPage();
  if (changes.getBoundingClientRect().top < 0) changes.scrollIntoView();
  const parameters = new URLSearchParams(Object.entries(filters).filter(([, value]) => value));
  try {
    history.replaceState(null, "", `#${parameters}`);
  } catch {
    // Safari limits how often the address may change, and the view is right without it.
  }
}

function drawPage() {
  for (const name of /** @type {const} */ (["q", "fate", "kind", "cluster"])) {
    if (controls[name].value !== chosenFilters[name]) controls[name].value = chosenFilters[name];
  }
  shownMatches = matching(diff.cards, chosenFilters);
  drawCards();
  drawTree();
  const shown = new Set(shownMatches.flatMap((match) => match.resources)).size;
  const all = counted(diff.resources.length, "object");
  const scope = chosenFilters.object || chosenFilters.app;
  const count = isFiltered() ? `${shown.toLocaleString("en")} of ${all}` : all;
  byId("count", HTMLElement).textContent = scope ? `${count}: ${scope}` : count;
  byId("clear", HTMLElement).hidden = !isFiltered();
}

function drawCards() {
  cardViewport.reset();
  cardViewport.drawsAll = drawAll.checked;
  const canvas = { viewport: cardViewport, isSplit: layout.value === "split" };
  const draw = (/** @type {Match} */ match, /** @type {number} */ index) => drawCard(match, index, canvas);
  cardList.replaceChildren(...cardViewport.blocks(shownMatches, CARDS_PER_BLOCK, cardHeight, draw));
  if (shownMatches.length === 0) cardList.append(element("p", { class: "quiet" }, ["No change matches."]));
}

/** The tree keeps the siblings of the chosen app or object, since it is the way to them. */
function drawTree() {
  const wider = { ...chosenFilters, app: "", object: "" };
  const matches = chosenFilters.app || chosenFilters.object ? matching(diff.cards, wider) : shownMatches;
  const wanted = new Set(matches.flatMap((match) => match.resources));
  const byTarget = grouped(diff.resources.filter((resource) => wanted.has(resource)), (resource) => resource.target);
  const showsEmpty = !Object.values(wider).some(Boolean);
  /** @type {Map<Target, Resource[]>} */
  const targets = new Map();
  for (const target of diff.targets) {
    if (byTarget.has(target) || (showsEmpty && target.remark)) targets.set(target, byTarget.get(target) ?? []);
  }
  tree.draw(targets, chosenFilters, drawAll.checked);
}

/** The card with the focus if that is in sight, and otherwise the first in sight. */
function currentCard() {
  const top = Math.max(0, toolbarBox.getBoundingClientRect().bottom);
  const isInSight = (/** @type {Element} */ card) => {
    const box = card.getBoundingClientRect();
    return box.bottom > top && box.top < innerHeight;
  };
  const focused = document.activeElement?.closest(".card");
  const hasFocus = Boolean(focused && isInSight(focused));
  const card = hasFocus ? focused : [...cardList.querySelectorAll(".card")].find(isInSight);
  return { card, hasFocus, index: Number(card?.getAttribute("data-index") ?? 0) };
}

/** @param {number} index */
function goTo(index) {
  if (index < 0 || index >= shownMatches.length) return;
  const block = cardList.children[Math.floor(index / CARDS_PER_BLOCK)];
  if (block instanceof HTMLElement) cardViewport.fill(block);
  const card = block.children[index % CARDS_PER_BLOCK];
  if (card instanceof HTMLElement) card.focus({ preventScroll: true });
  card.scrollIntoView();
}

/** @param {number} step */
function move(step) {
  const { index, hasFocus } = currentCard();
  goTo(hasFocus ? index + step : index);
}

function redrawInPlace() {
  const { index, hasFocus } = currentCard();
  const control = document.activeElement;
  drawCards();
  if (hasFocus || index > 0) goTo(index);
  if (!hasFocus && control instanceof HTMLElement) control.focus({ preventScroll: true });
}

/** @type {Record<string, (() => void) | undefined>} */
const KEYS = {
  j: () => move(1),
  k: () => move(-1),
  c: () => currentCard().card?.querySelector(".context")?.toggleAttribute("open"),
  v: () => {
    layout.value = layout.value === "split" ? "unified" : "split";
    redrawInPlace();
  },
  "/": () => {
    controls.q.focus();
    controls.q.select();
  },
  "?": () => keysDialog.showModal(),
  Escape: () => {
    choose(filtersOf(""));
    if (toolbarBox.contains(document.activeElement)) changes.focus({ preventScroll: true });
  },
};

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || keysDialog.open) return;
  const isTyping = event.target === controls.q || event.target instanceof HTMLSelectElement;
  if (event.target === controls.q && event.key === "Enter") goTo(0);
  const action = KEYS[event.key];
  if (!action || (isTyping && event.key !== "Escape") || !byId("use-keys", HTMLInputElement).checked) return;
  event.preventDefault();
  action();
}

function goToChanges() {
  changes.focus({ preventScroll: true });
  changes.scrollIntoView();
}

/**
 * @param {HTMLSelectElement} select
 * @param {string[]} values
 */
function offer(select, values) {
  for (const value of [...new Set(values)].filter(Boolean).toSorted()) select.append(new Option(value, value));
  select.hidden = select.length === 1;
}

function measureToolbar() {
  document.documentElement.style.setProperty("--toolbar", `${narrow.matches ? 0 : toolbarBox.offsetHeight}px`);
}

function listen() {
  for (const [name, control] of Object.entries(controls)) {
    // An app belongs to one cluster, and an object has one fate and kind.
    const dropped = name === "cluster" ? { app: "", object: "" } : { object: "" };
    const type = control === controls.q ? "input" : "change";
    control.addEventListener(type, () => choose({ ...chosenFilters, ...dropped, [name]: control.value }));
  }
  addEventListener("hashchange", () => {
    chosenFilters = filtersOf(location.hash);
    drawPage();
    if (location.hash) goToChanges();
  });
  addEventListener("keydown", onKey);
  layout.addEventListener("change", redrawInPlace);
  drawAll.addEventListener("change", drawPage);
  narrow.addEventListener("change", () => {
    layout.value = narrow.matches ? "unified" : "split";
    redrawInPlace();
  });
  const theme = byId("theme", HTMLSelectElement);
  theme.addEventListener("change", () => document.documentElement.style.setProperty("color-scheme", theme.value));
  byId("skip", HTMLElement).addEventListener("click", goToChanges);
  byId("show-keys", HTMLElement).addEventListener("click", () => keysDialog.showModal());
  byId("close-keys", HTMLElement).addEventListener("click", () => keysDialog.close());
  new ResizeObserver(measureToolbar).observe(toolbarBox);
}

function startPage() {
  offer(controls.fate, diff.resources.map((resource) => resource.fate));
  offer(controls.kind, diff.resources.map((resource) => resource.kind));
  offer(controls.cluster, diff.resources.map((resource) => resource.target.cluster));
  layout.value = narrow.matches ? "unified" : "split";
  byId("browser", HTMLElement).hidden = false;
  byId("skip", HTMLElement).hidden = false;
  listen();
  drawPage();
  measureToolbar();
  if (isFiltered()) goToChanges();
}

if (diff.resources.length > 0) startPage();
