// A flame graph that can be searched, zoomed and reversed.
"use strict";

/** @typedef {{names: string[], nodes: [parent: number, name: number][]}} StackTree As in stack_tree.h. */
/** @typedef {{frames: string[], weight: number}} WeightedStack The oldest frame comes first. */
/** @typedef {{name: string, parent: FlameNode | null, depth: number, total: number, children: Map<string, FlameNode>}} FlameNode */

/** @param {StackTree} tree @param {number} node @returns {string[]} The oldest first. */
function framesOf(tree, node) {
  const frames = [];
  for (; node; node = tree.nodes[node][0]) frames.push(tree.names[tree.nodes[node][1]]);
  return frames.reverse();
}

/** @param {string} name */
function kindOfFrame(name) {
  if (/^(new|lock) /.test(name)) return "object";
  if (name.startsWith("[") || name === "all") return "other";
  return /^(javax?|jdk|sun|com\.sun)\./.test(name) ? "library" : "program";
}

class FlameGraph {
  static #ROW_PIXELS = 20;

  #search = Object.assign(make("input", ""), {id: "search", type: "search", placeholder: "Search frames", ariaLabel: "Search frames"});
  #reverse = Object.assign(make("input", ""), {id: "reverse", type: "checkbox"});
  #matched = make("span", "");
  #status = Object.assign(make("div", ""), {id: "status"});
  #graph = Object.assign(make("div", ""), {id: "graph"});
  /** @type {WeightedStack[]} */
  #stacks = [];
  #formatWeight = count;
  #root = FlameGraph.#newNode("all", null);
  #focus = this.#root;

  /** @param {HTMLElement} container */
  constructor(container) {
    const keys = [["program", "program"], ["library", "JDK"], ["other", "thread, VM or native"]];
    container.classList.add("flame");
    container.append(make("header", "", make("div", "tools", this.#search, make("label", "", this.#reverse, " Callees first"),
      button("Zoom out", () => this.#zoomTo(this.#root)), make("span", "", ...keys.map(([kind, text]) => make("span", "key " + kind, text))),
      this.#matched), this.#status), this.#graph);
    this.#reverse.onchange = () => this.#rebuild([]);
    this.#search.oninput = () => this.#draw();
    addEventListener("resize", () => this.#draw());
  }

  /** The zoom stays, as far as the new stacks have its frames.
   * @param {WeightedStack[]} stacks
   * @param {(weight: number) => string} formatWeight */
  show(stacks, formatWeight) {
    this.#stacks = stacks;
    this.#formatWeight = formatWeight;
    const focused = [];
    for (let node = this.#focus; node.parent; node = node.parent) focused.unshift(node.name);
    this.#rebuild(focused);
  }

  /** @param {string} name @param {FlameNode | null} parent @returns {FlameNode} */
  static #newNode(name, parent) {
    const node = {name, parent, total: 0, depth: parent ? parent.depth + 1 : 0, children: new Map()};
    parent?.children.set(name, node);
    return node;
  }

  /** @param {string[]} focused */
  #rebuild(focused) {
    this.#root = FlameGraph.#newNode("all", null);
    for (const {frames, weight} of this.#stacks) {
      let node = this.#root;
      node.total += weight;
      for (const name of this.#reverse.checked ? [...frames].reverse() : frames) {
        node = node.children.get(name) ?? FlameGraph.#newNode(name, node);
        node.total += weight;
      }
    }
    this.#zoomTo(focused.reduce((node, name) => node.children.get(name) ?? node, this.#root));
  }

  /** @param {FlameNode} node */
  #zoomTo(node) {
    this.#focus = node;
    this.#draw();
  }

  /** @param {FlameNode} node */
  #describe(node) {
    return `${percent(node.total, this.#root.total)}, ${this.#formatWeight(node.total)}: ${node.name}`;
  }

  /** @param {FlameNode} node */
  #matches(node) {
    return this.#search.value !== "" && node.name.toLowerCase().includes(this.#search.value.toLowerCase());
  }

  /** @param {FlameNode} node @returns {number} */
  #matchedWeight(node) {
    return this.#matches(node) ? node.total : [...node.children.values()].reduce((sum, child) => sum + this.#matchedWeight(child), 0);
  }

  /** `left` and `width` are fractions of the graph's width.
   * @param {FlameNode} node @param {number} left @param {number} width @param {number} graphPixels */
  #boxOf(node, left, width, graphPixels) {
    const kind = kindOfFrame(node.name);
    // A narrow box leaves out the package, or the whole name.
    const isRoomy = width * graphPixels > 7 * node.name.length || kind === "other";
    const box = make("div", kind + (this.#matches(node) ? " match" : "") + (node.depth < this.#focus.depth ? " outer" : ""),
      isRoomy ? node.name : width * graphPixels < 24 ? "" : withoutPackages(node.name));
    Object.assign(box.style, {left: 100 * left + "%", width: 100 * width + "%", top: node.depth * FlameGraph.#ROW_PIXELS + "px"});
    box.title = this.#describe(node);
    box.onmouseenter = () => this.#status.textContent = box.title;
    box.onclick = () => this.#zoomTo(node);
    return box;
  }

  #draw() {
    const pixels = this.#graph.clientWidth, focus = this.#focus, total = this.#root.total, boxes = [];
    let depth = 0;
    for (let outer = focus.parent; outer; outer = outer.parent) boxes.push(this.#boxOf(outer, 0, 1, pixels));
    /** @param {FlameNode} node @param {number} left */
    const placeSubtree = (node, left) => {
      if (node.total / focus.total * pixels < 1.5) return;
      boxes.push(this.#boxOf(node, left, node.total / focus.total, pixels));
      depth = Math.max(depth, node.depth);
      for (const child of [...node.children.values()].sort((a, b) => b.total - a.total)) {
        placeSubtree(child, left);
        left += child.total / focus.total;
      }
    };
    if (total) placeSubtree(focus, 0);
    setChildren(this.#graph, boxes);
    this.#graph.style.height = (depth + 1) * FlameGraph.#ROW_PIXELS + "px";
    this.#status.textContent = total ? this.#describe(focus) : "No samples were taken.";
    this.#matched.textContent = this.#search.value && total ? percent(this.#matchedWeight(this.#root), total) + " match" : "";
  }
}
