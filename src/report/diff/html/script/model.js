// The diff, as `data.rs` has encoded it, and the part of it that a search and the filters leave.

/**
 * @typedef {object} PageData A number in place of a string is an index into `texts`.
 * @property {string[]} texts
 * @property {number[][]} manifests
 * @property {{name: number, label: number, cluster: number, remark: number}[]} targets
 * @property {{target: number, anchor: number, title: number, kind: number, fate: number, reason: number,
 *   manifest: number | null}[]} objects
 * @property {{title: number, objects: number[], notes: number[],
 *   hunks: {field: number, lines: number[], origins: [number, number][]}[]}[]} cards
 */

/** @typedef {{name: string, label: string, cluster: string, remark: string}} Target */
/**
 * @typedef {object} Resource
 * @property {Target} target
 * @property {string} anchor
 * @property {string} title
 * @property {string} kind
 * @property {string} fate
 * @property {string} reason
 * @property {(() => string[]) | null} manifest All its lines, each after a sign.
 */
/** @typedef {{resource: Resource, place: string}} Origin */
/** @typedef {{field: string, lines: string[], origins: Origin[]}} Hunk */
/**
 * @typedef {object} Card Hunks that some resources share.
 * @property {string} title
 * @property {Resource[]} resources
 * @property {Hunk[]} hunks
 * @property {string[]} notes
 * @property {{shared: string, own: Map<Resource, string>}} [searchable] Made at the first search.
 */
/** @typedef {{targets: Target[], resources: Resource[], cards: Card[]}} Diff */
/** @typedef {{card: Card, resources: Resource[]}} Match A card, with those of its resources that are wanted. */
/** @typedef {Record<typeof FILTER_NAMES[number], string>} Filters An empty one lets everything pass. */

export const FILTER_NAMES = /** @type {const} */ (["q", "fate", "kind", "cluster", "app", "object"]);

/**
 * @param {PageData} data
 * @returns {Diff}
 */
export function decode(data) {
  const text = (/** @type {number} */ index) => data.texts[index];
  const targets = data.targets.map(({ name, label, cluster, remark }) => ({
    name: text(name),
    label: text(label),
    cluster: text(cluster),
    remark: text(remark),
  }));
  const resources = data.objects.map(({ target, anchor, title, kind, fate, reason, manifest }) => ({
    target: targets[target],
    anchor: text(anchor),
    title: text(title),
    kind: text(kind),
    fate: text(fate),
    reason: text(reason),
    manifest: manifest === null ? null : () => data.manifests[manifest].map(text),
  }));
  const cards = data.cards.map((card) => ({
    title: text(card.title),
    resources: card.objects.map((index) => resources[index]),
    notes: card.notes.map(text),
    hunks: card.hunks.map(({ field, lines, origins }) => ({
      field: text(field),
      lines: lines.map(text),
      origins: origins.map(([index, place]) => ({ resource: resources[index], place: text(place) })),
    })),
  }));
  return { targets, resources, cards };
}

/**
 * Each word of the search has to be in the card, or in what the resource has of its own.
 * @param {Card[]} cards
 * @param {Filters} filters
 * @returns {Match[]}
 */
export function matching(cards, filters) {
  const words = filters.q.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = [];
  for (const card of cards) {
    let resources = card.resources.filter((resource) => passes(resource, filters));
    if (words.length > 0 && resources.length > 0) {
      const { shared, own } = (card.searchable ??= searchable(card));
      const missing = words.filter((word) => !shared.includes(word));
      resources = resources.filter((resource) => missing.every((word) => own.get(resource)?.includes(word)));
    }
    if (resources.length > 0) matches.push({ card, resources });
  }
  return matches;
}

/**
 * @param {Resource} resource
 * @param {Filters} filters
 */
function passes(resource, { fate, kind, cluster, app, object }) {
  return (
    (!fate || resource.fate === fate) &&
    (!kind || resource.kind === kind) &&
    (!cluster || resource.target.cluster === cluster) &&
    (!app || resource.target.name === app) &&
    (!object || resource.anchor === object)
  );
}

/** @param {Card} card */
function searchable(card) {
  /** @type {Map<Resource, string>} */
  const own = new Map();
  for (const resource of card.resources) {
    own.set(resource, `${resource.anchor}\n${resource.fate}\n${resource.reason}`.toLowerCase());
  }
  const shared = [card.title, ...card.notes];
  for (const hunk of card.hunks) {
    shared.push(hunk.field, hunk.lines.join("\n"));
    for (const { resource, place } of hunk.origins) own.set(resource, `${own.get(resource)}\n${place.toLowerCase()}`);
  }
  return { shared: shared.join("\n").toLowerCase(), own };
}

/**
 * @template Item, Key
 * @param {Iterable<Item>} items
 * @param {(item: Item) => Key} keyOf
 */
export function grouped(items, keyOf) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}
