// The page of `bromo report`. The types are those of inspect/output/report.h.
export {};

/** @typedef {{description: string, held_by: string, address: string, objects: number, retained_bytes: number, children: RetainedNode[]}} RetainedNode */
/** @typedef {{via: string, description: string, address: string, skipped_before: number}} PathStep */
/** @typedef {{name: string, value: string, address: string, retained_bytes: number}} BrowsedField The address of no object is 0x0. */
/** @typedef {{address: string, description: string, bytes: number, retained_bytes: number, fields: BrowsedField[], omitted_elements: number}} BrowsedObject */
/** @typedef {{relation: string, address: string, type: string}} LockUse */
/** @typedef {{name: string, id: number, state: string, frames: {place: string, locks: LockUse[]}[], other_locks: LockUse[], notes: string[]}} DumpedThread */
/** @typedef {{start: string, kind: string, used_bytes: number, live_bytes: number}} RegionRow */
/** @typedef {{regions: RegionRow[], region_bytes: number, max_heap_bytes: number, phase: string, outside_heap: {name: string, bytes: number}[]}} RegionMap */
/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/** @type {{
 *   target: string, caveats: string[], retained: RetainedNode, objects: BrowsedObject[], regions: RegionMap | null,
 *   suspects: {summary: string, contents: string, path: PathStep[]}[],
 *   classes: {name: string, instances: number, bytes: number}[],
 *   threads: {threads: DumpedThread[], deadlocks: {thread: string, lock: LockUse}[][]}}} */
const report = pageData();
const heap = report.retained;
const objects = new Map(report.objects.map(object => [object.address, object]));

/** @param {number} bytes */
const share = bytes => percent(bytes, heap.retained_bytes);

/** An object whose fields are made when it is first opened.
 * @param {Content[]} label @param {string} address @param {number} retainedBytes */
function objectNode(label, address, retainedBytes) {
  const node = make("details", "", make("summary", "", ...label,
    make("span", "note", `@${address}` + (retainedBytes ? `, retains ${size(retainedBytes)}` : ""))));
  node.addEventListener("toggle", () => node.append(make("div", "fields", ...fieldNodes(address))), {once: true});
  return node;
}

/** @param {string} address @returns {HTMLElement[]} */
function fieldNodes(address) {
  const object = objects.get(address);
  const more = `bromo object TARGET ${address}`;
  if (!object) return [make("div", "leaf note", `This page has no room for its fields. They are in: ${more}`)];
  const nodes = object.fields.map(field => {
    const label = [make("span", "field", field.name), " = ", field.value];
    return Number(field.address) ? objectNode(label, field.address, field.retained_bytes) : make("div", "leaf", ...label);
  });
  const omitted = object.omitted_elements ? `, with ${count(object.omitted_elements)} more elements: ${more}` : "";
  return [...nodes, make("div", "leaf note", `${size(object.bytes)} itself${omitted}`)];
}

/** @param {{description: string, address: string}[]} shown */
function browse(shown) {
  setChildren(byId("objects"), shown.map(({description, address}) => {
    const object = objects.get(address);
    return Object.assign(objectNode([object?.description ?? description], address, object?.retained_bytes ?? 0), {open: shown.length === 1});
  }));
}

/** @param {string} description @param {string} address */
const objectLink = (description, address) =>
  Object.assign(make("a", "", description), {href: "#browser", title: address, onclick: () => browse([{description, address}])});

function showSummary() {
  showTitle("Bromo report on " + report.target);
  const {regions} = report;
  showFacts([[size(heap.retained_bytes), "reachable"], [count(heap.objects), "objects"],
    ...regions ? [[size(regions.regions.reduce((sum, region) => sum + region.used_bytes, 0)), "heap in use"],
      [size(regions.max_heap_bytes), "largest heap"]] : [],
    [count(report.threads.threads.length), "threads"]]);
  for (const cycle of report.threads.deadlocks) {
    const lines = cycle.flatMap((link, i) => [`"${link.thread}" waits for a `, objectLink(link.lock.type, link.lock.address),
      `, which "${cycle[(i + 1) % cycle.length].thread}" holds\n`]);
    byId("alarms").append(make("div", "card alarm deadlock", make("h3", "", "Deadlock"), make("pre", "", ...lines)));
  }
  showCaveats(report.caveats);
}

function showSuspects() {
  if (!report.suspects.length) byId("suspects").append(make("p", "", "Nothing retains a tenth of the heap."));
  for (const {summary, contents, path} of report.suspects) {
    const steps = path.flatMap((step, i) => {
      const link = objectLink(step.description, step.address);
      const gap = step.skipped_before ? `  ... ${count(step.skipped_before)} more\n` : "";
      return i === 0 ? [link, ` (${step.via})\n`] : [`${gap}  ${step.via}: `, link, "\n"];
    });
    byId("suspects").append(make("div", "card suspect", make("h3", "", summary), make("p", "", contents), make("pre", "", ...steps)));
  }
}

/** Fills the box with rows of nearly square tiles. What the nodes leave of `total` stays empty.
 * @param {RetainedNode[]} nodes @param {number} total @param {Box} box
 * @param {(node: RetainedNode, box: Box) => void} place */
function tile(nodes, total, {x, y, width, height}, place) {
  for (let start = 0, end; start < nodes.length && width > 0 && height > 0; start = end) {
    const side = Math.min(width, height), scale = width * height / total;
    let sum = 0, best = Infinity;
    for (end = start; end < nodes.length; end++) {
      const thickness = (sum + nodes[end].retained_bytes) * scale / side;
      const worst = Math.max(nodes[start].retained_bytes * scale / thickness ** 2, thickness ** 2 / (nodes[end].retained_bytes * scale));
      if (worst > best) break;
      best = worst;
      sum += nodes[end].retained_bytes;
    }
    const thickness = sum * scale / side, isColumn = width >= height;
    let offset = 0;
    for (const node of nodes.slice(start, end)) {
      const length = side * node.retained_bytes / sum;
      place(node, isColumn ? {x, y: y + offset, width: thickness, height: length} : {x: x + offset, y, width: length, height: thickness});
      offset += length;
    }
    if (isColumn) { x += thickness; width -= thickness; } else { y += thickness; height -= thickness; }
    total -= sum;
  }
}

/** @param {RetainedNode[]} trail From the whole heap to the node that fills the map. */
function drawTreemap(trail) {
  const map = byId("treemap");
  /** @type {HTMLElement[]} */
  const boxes = [];
  /** @param {RetainedNode[]} nodes @param {Box} box @param {number} hue */
  const place = (nodes, box, hue) => {
    const node = nodes[nodes.length - 1], element = make("div", "");
    if (box.width < 4 || box.height < 4) return;
    if (box.width > 40 && box.height > 16) {
      const field = nodes.length > 2 && node.held_by ? node.held_by + ": " : "";
      element.append(`${field}${withoutPackages(node.description)}, ${size(node.retained_bytes)}`);
    }
    const level = nodes.length - trail.length;
    Object.assign(element.style, {left: box.x + "px", top: box.y + "px", width: box.width + "px", height: box.height + "px",
      background: level ? `hsl(${hue} 55% ${Math.min(68 + 4 * level, 93)}%)` : "#d6d9de"});
    element.onmouseenter = () => byId("pointed").textContent = `${node.description}${node.objects === 1 ? " @" + node.address : ""}` +
      `${node.held_by && ` (${node.held_by})`}: ${size(node.retained_bytes)} retained, ${share(node.retained_bytes)} of the heap`;
    element.onclick = () => zoomTreemap(nodes);
    boxes.push(element);
    const inside = {x: box.x + 3, y: box.y + 19, width: box.width - 6, height: box.height - 22};
    tile(node.children, node.retained_bytes, inside, (child, childBox) =>
      place([...nodes, child], childBox, node.children.length > 1 ? hue + 47 * node.children.indexOf(child) : hue));
  };
  place(trail, {x: 0, y: 0, width: map.clientWidth, height: map.clientHeight}, 205);
  setChildren(map, boxes);
  window.onresize = () => drawTreemap(trail);
}

/** @param {RetainedNode[]} trail */
function zoomTreemap(trail) {
  const SHOWN_OF_HEAP = 10;
  drawTreemap(trail);
  setChildren(byId("trail"), trail.map((node, i) => button(withoutPackages(node.description), () => zoomTreemap(trail.slice(0, i + 1)))));
  browse(trail.length > 1 ? trail.slice(-1) : heap.children.slice(0, SHOWN_OF_HEAP));
}

function showClasses() {
  const rows = report.classes.map(row => [count(row.instances), size(row.bytes), share(row.bytes), row.name]);
  byId("classes").append(table(["objects", "size", "share", "class"], rows));
}

/** @param {RegionMap} map */
function showRegions({regions, region_bytes, phase, outside_heap}) {
  /** @type {Record<string, number>} */
  const hues = {eden: 130, survivor: 45, old: 215, large: 290, moving: 10};
  /** @param {string} kind @param {number} live A percentage. */
  const paint = (kind, live) => Object.assign(make("i", ""),
    {style: `background: linear-gradient(to top, hsl(${hues[kind]} 60% 45%) ${live}%, hsl(${hues[kind]} 60% 85%) ${live}%)`});
  byId("legend").append(`Each square is ${size(region_bytes)}, and its dark part is live. The collector was ${phase}.`,
    ...[...new Set(regions.map(region => region.kind))].flatMap(kind => [paint(kind, 100), kind]));
  byId("cells").style.setProperty("--cell", Math.max(3, Math.min(18, Math.floor(500 / Math.sqrt(regions.length)))) + "px");
  setChildren(byId("cells"), regions.map(region => Object.assign(paint(region.kind, 100 * region.live_bytes / region_bytes),
    {title: `${region.start} ${region.kind}: ${size(region.used_bytes)} used, ${size(region.live_bytes)} live`})));
  byId("regions").append(make("p", "note", "Outside the heap: " + outside_heap.map(use => `${use.name} ${size(use.bytes)}`).join(", ")));
}

function showThreads() {
  if (!report.regions) byId("threads").append(make("p", "note", "A heap dump shows no locks, and so no deadlocks."));
  /** @param {LockUse} lock */
  const lockLine = lock => `  - ${lock.relation} a ${lock.type}`;
  /** @type {Map<string, string[]>} */
  const groups = new Map();
  for (const thread of report.threads.threads) {
    const stack = [thread.state, ...thread.frames.flatMap(frame => ["at " + frame.place, ...frame.locks.map(lockLine)]),
      ...thread.other_locks.map(lockLine), ...thread.notes.map(note => `(${note})`)].join("\n");
    if (!groups.has(stack)) groups.set(stack, []);
    groups.get(stack)?.push(thread.name || "#" + thread.id);
  }
  for (const [stack, names] of [...groups].sort((a, b) => b[1].length - a[1].length)) {
    const shown = names.slice(0, 5).join(", ") + (names.length > 5 ? ", ..." : "");
    const summary = make("summary", "", make("b", "", names.length > 1 ? `${count(names.length)} threads: ${shown}` : shown),
      " ", make("span", "note", stack.split("\n", 1)[0]));
    byId("threads").append(Object.assign(make("details", "card", summary, make("pre", "", stack.split("\n").slice(1).join("\n"))),
      {open: stack.includes("\n") && (names.length > 1 || stack.startsWith("BLOCKED"))}));
  }
}

showSummary();
showSuspects();
showClasses();
if (report.regions) showRegions(report.regions);
byId("regions").hidden = byId("to-regions").hidden = !report.regions;
showThreads();
zoomTreemap([heap]);
