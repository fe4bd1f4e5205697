// The page of a profile: one flame graph.
export {};

/** @type {StackTree & {title: string, unit: string, weights: number[]}} The weights are the nodes' own. */
const profile = pageData();

showTitle(profile.title);
new FlameGraph(byId("flame")).show(
  profile.weights.flatMap((weight, node) => weight ? [{frames: framesOf(profile, node), weight}] : []),
  weight => `${count(weight)} ${profile.unit}`);
