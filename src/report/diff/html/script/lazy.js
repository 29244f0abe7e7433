// Drawing only what is in sight. A long list is cut into blocks, and a block far from the screen is an empty box.

import { element } from "./dom.js";

/** How far beyond the screen blocks are drawn. */
const MARGIN = "1200px 0px";

export class Viewport {
  /** Whether blocks are drawn wherever they are. */
  drawsAll = false;
  /** @type {WeakMap<Element, () => Node[]>} */
  #drawers = new WeakMap();
  #observer;

  /** @param {Element | null} scroller The element that scrolls, unless that is the window. */
  constructor(scroller) {
    const update = (/** @type {IntersectionObserverEntry[]} */ entries) => {
      for (const { target, isIntersecting } of entries) {
        if (!(target instanceof HTMLElement) || !target.isConnected) this.#observer.unobserve(target);
        else if (isIntersecting) this.fill(target);
        else this.#empty(target);
      }
    };
    this.#observer = new IntersectionObserver(update, { root: scroller ?? document, rootMargin: MARGIN });
  }

  /** Forgets all blocks, before their lists are drawn anew. */
  reset() {
    this.#observer.disconnect();
  }

  /**
   * @template Item
   * @param {Item[]} items
   * @param {number} perBlock
   * @param {(item: Item) => number} heightOf A guess, in pixels.
   * @param {(item: Item, index: number) => Node} draw
   * @returns {HTMLElement[]}
   */
  blocks(items, perBlock, heightOf, draw) {
    const blocks = [];
    for (let start = 0; start < items.length; start += perBlock) {
      const own = items.slice(start, start + perBlock);
      const block = element("div", { class: "block" });
      this.#drawers.set(block, () => own.map((item, index) => draw(item, start + index)));
      if (start === 0 || this.drawsAll) this.fill(block);
      else block.style.height = `${own.reduce((sum, item) => sum + heightOf(item), 0)}px`;
      if (items.length > perBlock && !this.drawsAll) this.#observer.observe(block);
      blocks.push(block);
    }
    return blocks;
  }

  /** @param {HTMLElement} block */
  fill(block) {
    if (block.hasChildNodes()) return;
    block.append(...(this.#drawers.get(block)?.() ?? []));
    block.style.height = "";
  }

  /** @param {HTMLElement} block */
  #empty(block) {
    // Emptying would take the focus or the selection from the reader.
    if (!block.hasChildNodes() || block.contains(document.activeElement)) return;
    const selection = getSelection();
    if (selection && !selection.isCollapsed && selection.containsNode(block, true)) return;
    const { height } = block.getBoundingClientRect();
    if (height === 0) return;
    block.style.height = `${height}px`;
    block.replaceChildren();
  }
}
