// The tree of clusters, apps and objects. Each name is a link that narrows the changes to it.

import { element, filterLink } from "./dom.js";
import { Viewport } from "./lazy.js";
import { grouped } from "./model.js";

/** @import { Filters, Resource, Target } from "./model.js" */

const BRANCH_HEIGHT = 25;
const BRANCHES_PER_BLOCK = 40;
/** A tree of no more objects starts with all of them in sight. */
const FEW_OBJECTS = 40;

/**
 * @typedef {object} Branch
 * @property {"cluster" | "app" | "object"} filter
 * @property {string} value
 * @property {string} label
 * @property {Resource[]} resources
 * @property {Branch[]} children
 */

export class Tree {
  #holder;
  #viewport;
  /** @type {Map<string, boolean>} The branches that the reader has opened or closed. */
  #choices = new Map();

  /** @param {HTMLElement} holder */
  constructor(holder) {
    this.#holder = holder;
    this.#viewport = new Viewport(holder);
  }

  /**
   * @param {Map<Target, Resource[]>} targets
   * @param {Filters} filters
   * @param {boolean} drawsAll
   */
  draw(targets, filters, drawsAll) {
    /** @type {Branch[]} */
    const top = [];
    for (const [cluster, own] of grouped(targets, ([target]) => target.cluster)) {
      const apps = own.map(([target, resources]) => appBranch(target, resources));
      const resources = apps.flatMap((app) => app.resources);
      if (cluster) top.push({ filter: "cluster", value: cluster, label: cluster, resources, children: apps });
      else for (const root of apps) top.push(root);
    }
    const areFew = top.reduce((sum, branch) => sum + branch.resources.length, 0) <= FEW_OBJECTS;
    const { scrollTop } = this.#holder;
    this.#viewport.reset();
    this.#viewport.drawsAll = drawsAll;
    this.#holder.replaceChildren(this.#list(top, filters, areFew));
    this.#holder.scrollTop = scrollTop;
  }

  /**
   * @param {Branch[]} branches
   * @param {Filters} filters
   * @param {boolean} areFew
   * @returns {HTMLElement}
   */
  #list(branches, filters, areFew) {
    const draw = (/** @type {Branch} */ branch) => this.#item(branch, filters, areFew, branches.length === 1);
    const blocks = this.#viewport.blocks(branches, BRANCHES_PER_BLOCK, () => BRANCH_HEIGHT, draw);
    return element("div", { role: "list" }, blocks);
  }

  /**
   * @param {Branch} branch
   * @param {Filters} filters
   * @param {boolean} areFew
   * @param {boolean} isAlone
   */
  #item(branch, filters, areFew, isAlone) {
    const { q, fate, kind } = filters;
    const kept = Object.fromEntries(Object.entries({ q, fate, kind }).filter(([, value]) => value));
    const link = filterLink({ ...kept, [branch.filter]: branch.value }, [branch.label]);
    if (filters[branch.filter] === branch.value) link.setAttribute("aria-current", "true");
    const row = element("div", { class: "branch" }, [link, ...drawTally(branch)]);
    const item = element("div", { role: "listitem" }, [row]);
    if (branch.children.length === 0) return item;

    const key = `${branch.filter} ${branch.value}`;
    const button = element("button", { type: "button", "aria-label": `What is in ${branch.label}` });
    const show = (/** @type {boolean} */ isOpen) => {
      button.setAttribute("aria-expanded", `${isOpen}`);
      row.nextSibling?.remove();
      if (isOpen) item.append(this.#list(branch.children, filters, areFew));
    };
    button.addEventListener("click", () => {
      const isOpen = !row.nextSibling;
      this.#choices.set(key, isOpen);
      show(isOpen);
    });
    row.prepend(button);
    const holdsChoice = branch.resources.some(
      ({ anchor, target }) => anchor === filters.object || target.name === filters.app,
    );
    show(this.#choices.get(key) ?? (areFew || isAlone || holdsChoice));
    return item;
  }
}

/**
 * @param {Target} target
 * @param {Resource[]} resources
 * @returns {Branch}
 */
function appBranch(target, resources) {
  /** @type {Branch[]} */
  const children = [];
  for (const resource of resources) {
    children.push({ filter: "object", value: resource.anchor, label: resource.title, resources: [resource], children: [] });
  }
  const label = target.remark ? `${target.label} (${target.remark})` : target.label;
  return { filter: "app", value: target.name, label, resources, children };
}

/** @param {Branch} branch */
function drawTally(branch) {
  const signs = [];
  for (const [fate, own] of grouped(branch.resources, (resource) => resource.fate)) {
    const number = branch.filter === "object" ? "" : `${own.length}`;
    const label = `${number} ${fate}`.trim();
    signs.push(element("span", { class: `sign ${fate}`, role: "img", "aria-label": label, title: label }, [number]));
  }
  return signs;
}
