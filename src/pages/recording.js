// The page of `bromo recording`. The types are those of inspect/recordings/timeline.h, and all times
// are counted in its slices.
export {};

/** @typedef {[slice: number, stack: number, thread: number, weight: number]} Sample */
/** @typedef {{name: string, unit: string, samples: Sample[]}} Profile */
/** @typedef {{first: number, last: number, stack: number, thread: number, owner: number, count: number, nanos: number, longest_nanos: number}} LockWait */
/** @typedef {{slice: number, count: number, nanos: number, longest_nanos: number, cause: string}} Pauses */
/** @typedef {{from: number, to: number}} Range It ends before `to`. */
/** @typedef {{name: string, color: string, shape: "area" | "line" | "bars", points: [slice: number, value: number][]}} Series */
/** @typedef {{name: string, format: (value: number) => string, series: Series[]}} Lane */

/** @type {{
 *   file: string, vm: string, command: string, caveats: string[], start_millis: number, slice_nanos: number, slice_count: number,
 *   stacks: StackTree, profiles: Profile[], locks: LockWait[], pauses: Pauses[],
 *   cpu: {slice: number, process: number, machine: number}[],
 *   heap: {slice: number, least_used: number, most_used: number, committed: number}[]}} */
const recording = pageData();
const {stacks} = recording;
const WHOLE = {from: 0, to: recording.slice_count};
const SLICE_SECONDS = recording.slice_nanos / 1e9;
const TABLE_ROWS = 10;

/** @param {string} id */
const inputById = id => /** @type {HTMLInputElement} */ (byId(id));
const threadChoice = /** @type {HTMLSelectElement} */ (byId("thread"));
const flameGraph = new FlameGraph(byId("flame"));

let visible = WHOLE, selected = WHOLE, chosenProfile = 0;

/** @param {number} nanos */
function duration(nanos) {
  const units = /** @type {const} */ ([[3600e9, "h"], [60e9, "min"], [1e9, "s"], [1e6, "ms"], [1e3, "µs"]]);
  const [scale, unit] = units.find(([scale]) => nanos >= scale * (scale > 1e9 ? 2 : 1)) ?? [1, "ns"];
  return nanos ? `${Number((nanos / scale).toPrecision(3))} ${unit}` : "0";
}

/** @param {number} slice */
const secondsAt = slice => Number((slice * SLICE_SECONDS).toFixed(3));
/** @param {number} slice */
const clockAt = slice => new Date(recording.start_millis + slice * SLICE_SECONDS * 1000).toISOString().replace("T", " ").replace("Z", " UTC");
/** @param {{slice: number}} point */
const isSelected = ({slice}) => slice >= selected.from && slice < selected.to;
/** @param {number[]} values */
const sumOf = values => values.reduce((sum, value) => sum + value, 0);
/** @param {number[]} values */
const largestOf = values => values.reduce((most, value) => Math.max(most, value), 0);

/** @template Key @param {Map<Key, number>} totals @param {Key} key @param {number} amount */
const addTo = (totals, key, amount) => totals.set(key, (totals.get(key) ?? 0) + amount);
/** @template Key @param {Map<Key, number>} totals */
const largestFirst = totals => [...totals].sort((a, b) => b[1] - a[1]);

/** @param {{first: number, last: number}} period */
const selectedSlices = ({first, last}) => Math.max(0, Math.min(last + 1, selected.to) - Math.max(first, selected.from));
/** The part of the waits' time that lies in the selection. @param {LockWait} wait */
const selectedNanos = wait => wait.nanos * selectedSlices(wait) / (wait.last + 1 - wait.first);

// A load is the average since the one before, so the first says nothing.
const loads = recording.cpu.slice(1).map((load, index) => ({...load, first: recording.cpu[index].slice + 1, last: load.slice}));

// --- The timeline

/** @returns {Series["points"]} How many threads waited for locks in each slice, on average. */
function waitingThreads() {
  const changes = new Float64Array(recording.slice_count + 1);
  for (const {first, last, nanos} of recording.locks) {
    const threads = nanos / (last + 1 - first) / recording.slice_nanos;
    changes[first] += threads;
    changes[last + 1] -= threads;
  }
  let waiting = 0;
  return recording.locks.length ? Array.from(changes.slice(0, -1), (change, slice) => [slice, Math.max(0, waiting += change)]) : [];
}

/** @param {"machine" | "process"} part @returns {Series["points"]} */
const loadSteps = part => loads.flatMap(load => [[load.first, load[part]], [load.last, load[part]]]);

/** @type {Lane[]} */
const lanes = [
  {name: "CPU", format: load => percent(load, 1), series: [
    {name: "machine", color: "#9ca3af", shape: "line", points: loadSteps("machine")},
    {name: "this process", color: "#f59e0b", shape: "area", points: loadSteps("process")}]},
  {name: "Heap", format: size, series: [
    {name: "committed", color: "#9ca3af", shape: "line", points: recording.heap.map(heap => [heap.slice, heap.committed])},
    {name: "used", color: "#3b82f6", shape: "area",
      points: recording.heap.flatMap(heap => /** @type {Series["points"]} */ ([[heap.slice, heap.most_used], [heap.slice, heap.least_used]]))}]},
  {name: "Pauses", format: duration, series: [
    {name: "longest", color: "#dc2626", shape: "bars", points: recording.pauses.map(pauses => [pauses.slice, pauses.longest_nanos])}]},
  {name: "Locks", format: threads => threads.toFixed(1), series: [
    {name: "waiting threads", color: "#8b5cf6", shape: "area", points: waitingThreads()}]},
];

/** @param {string} tag @param {Record<string, string>} attributes */
function makeSvg(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

/** The paths span 100 units of height. @param {Series} series @param {number} top */
function pathsOf({color, shape, points}, top) {
  if (!points.length) return [];
  const places = points.map(([slice, value]) => `${slice + 0.5} ${100 - 96 * value / top}`);
  const line = shape === "bars" ? places.map(place => `M${place}V100`).join("") : `M${places.join("L")}h0`;
  const area = makeSvg("path", {d: `${line}V100H${points[0][0] + 0.5}Z`, fill: color, opacity: "0.25"});
  return [...shape === "area" ? [area] : [], makeSvg("path", {d: line, fill: "none", stroke: color})];
}

/** The value that the pointer is on: the highest bar near it, or else the last one before it.
 * @param {Series} series @param {number} slice */
function valueAt({shape, points}, slice) {
  if (shape !== "bars") return points.filter(([at]) => at <= slice).at(-1)?.[1];
  const reach = 3 * (visible.to - visible.from) / byId("timeline").clientWidth;
  return largestOf(points.filter(([at]) => Math.abs(at - slice) <= reach).map(([, value]) => value));
}

/** @param {number | null} slice The one under the pointer. */
function showLegends(slice) {
  lanes.forEach((lane, index) => {
    const keys = lane.series.map(series => {
      const value = slice === null ? undefined : valueAt(series, slice);
      return make("span", "", Object.assign(make("i", ""), {style: `background: ${series.color}`}),
        series.name + (value === undefined ? "" : " " + lane.format(value)));
    });
    setChildren(byId(`legend${index}`), [make("b", "", lane.name), ...keys, make("span", "note", topOf(lane) ? "top: " + lane.format(topOf(lane)) : "none recorded")]);
  });
  byId("cursor").hidden = slice === null;
  byId("cursor").style.left = placeOf((slice ?? 0) + 0.5) + "%";
  byId("clock").textContent = slice === null ? "Drag over the timeline to choose a range for everything on this page."
    : `${secondsAt(slice)} s, ${clockAt(slice)}`;
}

/** @param {Lane} lane */
const topOf = lane => largestOf(lane.series.flatMap(series => series.points.map(([, value]) => value)));
/** As a percentage of the timeline's width. @param {number} slice */
const placeOf = slice => 100 * (slice - visible.from) / (visible.to - visible.from);

function drawAxis() {
  const least = (visible.to - visible.from) * SLICE_SECONDS / (byId("timeline").clientWidth / 90);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find(factor => factor * power >= least) ?? 10);
  const ticks = [];
  for (let tick = Math.ceil(visible.from * SLICE_SECONDS / step); placeOf(tick * step / SLICE_SECONDS) < 97; tick++) {
    ticks.push(Object.assign(make("span", "", `${Number((tick * step).toFixed(4)).toLocaleString("en")} s`), {style: `left: ${placeOf(tick * step / SLICE_SECONDS)}%`}));
  }
  setChildren(byId("axis"), ticks);
}

/** @param {Range} range */
function drawTimeline(range) {
  visible = range;
  setChildren(byId("lanes"), lanes.map((lane, index) => {
    const chart = makeSvg("svg", {viewBox: `${visible.from} 0 ${visible.to - visible.from} 100`, preserveAspectRatio: "none"});
    if (topOf(lane)) chart.append(...lane.series.flatMap(series => pathsOf(series, topOf(lane))));
    else chart.style.height = "0";
    return make("div", "lane", Object.assign(make("header", ""), {id: `legend${index}`}), chart);
  }));
  drawAxis();
  showLegends(null);
  markRange(selected);
}

/** @param {Range} range */
function markRange({from, to}) {
  byId("selection").hidden = from <= visible.from && to >= visible.to;
  Object.assign(byId("selection").style, {left: placeOf(from) + "%", width: placeOf(to) - placeOf(from) + "%"});
  inputById("from").value = String(secondsAt(from));
  inputById("to").value = String(secondsAt(to));
}

function listenToTimeline() {
  const timeline = byId("timeline");
  /** @type {number | null} */
  let anchor = null;
  /** @param {PointerEvent} event */
  const sliceAt = event => {
    const {left, width} = timeline.getBoundingClientRect();
    const slice = Math.floor(visible.from + (event.clientX - left) / width * (visible.to - visible.from));
    return Math.max(visible.from, Math.min(visible.to - 1, slice));
  };
  /** @param {number} one @param {number} other */
  const between = (one, other) => ({from: Math.min(one, other), to: Math.max(one, other) + 1});
  timeline.onpointerdown = event => {
    anchor = sliceAt(event);
    timeline.setPointerCapture(event.pointerId);
  };
  timeline.onpointermove = event => {
    showLegends(sliceAt(event));
    if (anchor !== null) markRange(between(anchor, sliceAt(event)));
  };
  // A click selects all that is visible.
  timeline.onpointerup = event => {
    if (anchor !== null) select(anchor === sliceAt(event) ? visible : between(anchor, sliceAt(event)));
    anchor = null;
  };
  timeline.onpointerleave = () => showLegends(null);

  byId("from").onchange = byId("to").onchange = () => {
    const [from, to] = ["from", "to"].map(id => Math.round(Number(inputById(id).value) / SLICE_SECONDS));
    const first = Math.max(0, Math.min(from, WHOLE.to - 1));
    select({from: first, to: Math.max(first + 1, Math.min(to, WHOLE.to))});
  };
  byId("zoom").onclick = () => drawTimeline(selected);
  byId("whole").onclick = () => { drawTimeline(WHOLE); select(WHOLE); };
  addEventListener("resize", drawAxis);
}

// --- What the selected range holds

/** @type {Record<string, (weight: number) => string>} */
const FORMATS = {samples: weight => count(weight) + " samples", bytes: size, nanoseconds: duration};

/** @type {{name: string, unit: string, selectedSamples: () => Sample[]}[]} */
const profiles = [
  ...recording.profiles.map(({name, unit, samples}) => ({name, unit, selectedSamples: () => samples.filter(([slice]) => isSelected({slice}))})),
  ...recording.locks.length ? [{name: "Lock waits", unit: "nanoseconds", selectedSamples: () => recording.locks.filter(selectedNanos)
    .map(wait => /** @type {Sample} */ ([wait.first, wait.stack, wait.thread, selectedNanos(wait)]))}] : [],
];

function showFlameGraph() {
  setChildren(byId("profiles"), profiles.map(({name}, index) =>
    Object.assign(button(name, () => { chosenProfile = index; showFlameGraph(); }), {ariaPressed: String(index === chosenProfile)})));
  const samples = profiles[chosenProfile]?.selectedSamples() ?? [];
  /** @type {Map<number, number>} */
  const byThread = new Map();
  /** @type {Map<number, number>} */
  const byStack = new Map();
  for (const [, , thread, weight] of samples) addTo(byThread, thread, weight);
  const thread = byThread.has(Number(threadChoice.value)) ? Number(threadChoice.value) : 0;
  for (const [, stack, sampled, weight] of samples) if (!thread || sampled === thread) addTo(byStack, stack, weight);

  const total = sumOf([...byThread.values()]);
  setChildren(threadChoice, [new Option("All threads", "0"), ...largestFirst(byThread).map(([name, weight]) =>
    new Option(`${stacks.names[name]} (${percent(weight, total)})`, String(name), false, name === thread))]);
  flameGraph.show([...byStack].map(([stack, weight]) => ({frames: framesOf(stacks, stack), weight})),
    FORMATS[profiles[chosenProfile]?.unit ?? "samples"]);
}

/** @param {string} label @param {Map<number, number>} threads */
function listThreads(label, threads) {
  const SHOWN = 3;
  const names = largestFirst(threads).map(([name]) => stacks.names[name]);
  const others = names.length > SHOWN ? ` and ${count(names.length - SHOWN)} more` : "";
  return names.length ? `${label}: ${names.slice(0, SHOWN).join(", ")}${others}. ` : "";
}

// A row is a class of lock at one place in the program.
function showLocks() {
  /** @type {Map<string, {lock: string, place: string, waits: LockWait[], nanos: number}>} */
  const rows = new Map();
  /** @type {Map<number, string[]>} */
  const lockAndPlaceOf = new Map();
  for (const wait of recording.locks.filter(selectedNanos)) {
    if (!lockAndPlaceOf.has(wait.stack)) {
      const [lock, ...frames] = framesOf(stacks, wait.stack).reverse();
      lockAndPlaceOf.set(wait.stack, [lock.replace("lock ", ""), frames.find(frame => kindOfFrame(frame) === "program") ?? frames[0]]);
    }
    const [lock, place] = lockAndPlaceOf.get(wait.stack) ?? [], key = `${lock}\n${place}`;
    const row = rows.get(key) ?? {lock, place, waits: [], nanos: 0};
    rows.set(key, row);
    row.waits.push(wait);
    row.nanos += selectedNanos(wait);
  }
  const cells = [...rows.values()].sort((a, b) => b.nanos - a.nanos).slice(0, TABLE_ROWS).map(({lock, place, waits, nanos}) => {
    const waiters = new Map(), owners = new Map();
    for (const wait of waits) {
      addTo(waiters, wait.thread, wait.nanos);
      if (wait.owner) addTo(owners, wait.owner, wait.nanos);
    }
    const longest = waits.reduce((a, b) => b.longest_nanos > a.longest_nanos ? b : a);
    return [duration(nanos), count(sumOf(waits.map(wait => wait.count))), duration(longest.longest_nanos),
      make("details", "", make("summary", "", make("b", "", withoutPackages(lock)), " in ", place, " ",
        make("span", "note", listThreads("Waiting", waiters) + listThreads("Holding", owners))),
      make("pre", "", framesOf(stacks, longest.stack).reverse().slice(1).map(frame => "at " + frame).join("\n")))];
  });
  setChildren(byId("locks"), [cells.length ? table(["waited", "times", "longest", "lock"], cells)
    : make("p", "note", "No wait in this range was long enough to be recorded.")]);
}

function showPauses() {
  const cells = recording.pauses.filter(isSelected).sort((a, b) => b.longest_nanos - a.longest_nanos).slice(0, TABLE_ROWS)
    .map(pauses => [duration(pauses.longest_nanos), secondsAt(pauses.slice) + " s", pauses.cause]);
  setChildren(byId("pauses"), [cells.length ? table(["pause", "at", "collection"], cells) : make("p", "note", "None in this range.")]);
}

function showTotals() {
  const nanos = (selected.to - selected.from) * recording.slice_nanos;
  const loadedSlices = sumOf(loads.map(selectedSlices));
  const heaps = recording.heap.filter(isSelected), pauses = recording.pauses.filter(isSelected);
  const paused = sumOf(pauses.map(each => each.nanos)), pauseCount = sumOf(pauses.map(each => each.count));
  const allocations = profiles.find(profile => profile.unit === "bytes")?.selectedSamples();
  showFacts([
    [duration(nanos), "from " + clockAt(selected.from)],
    ...loadedSlices ? [[percent(sumOf(loads.map(load => load.process * selectedSlices(load))), loadedSlices), "of all processors"]] : [],
    ...heaps.length ? [[size(largestOf(heaps.map(heap => heap.most_used))), "most heap in use"]] : [],
    ...allocations ? [[size(sumOf(allocations.map(sample => sample[3]))), "allocated"]] : [],
    [duration(paused), `in ${count(pauseCount)} pause${pauseCount === 1 ? "" : "s"}, ${percent(paused, nanos)} of the time`],
    [duration(sumOf(recording.locks.map(selectedNanos))), "waiting for locks"]]);
}

/** @param {Range} range */
function select(range) {
  selected = range;
  markRange(range);
  showTotals();
  showFlameGraph();
  showLocks();
  showPauses();
}

showTitle("Recording " + recording.file);
byId("command").textContent = byId("command").title = [recording.command, recording.vm].filter(Boolean).join(" — ");
showCaveats(recording.caveats);
threadChoice.onchange = showFlameGraph;
listenToTimeline();
drawTimeline(WHOLE);
select(WHOLE);
