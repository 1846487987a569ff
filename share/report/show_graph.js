// The tables as a graph, a column for each layer.

function reachable(table, next) {
  const found = new Set([table]);
  for (const reached of found) next(reached).forEach((other) => found.add(other));
  return found;
}

// Each table goes near those that it reads, and below those of its own layer.
function orderedLayers() {
  const heights = new Map();
  return layers.map(([name, tables]) => {
    const steps = new Map();
    for (const table of d3.sort(tables, depthOf)) {
      steps.set(table, d3.max(inputsOf(table), (input) => steps.get(input) + 1) ?? 0);
    }
    const pull = (table) => d3.mean(inputsOf(table), (input) => heights.get(input)) ?? 0;
    const ordered = d3.sort(tables, (table) => steps.get(table), pull);
    ordered.forEach((table, index) => heights.set(table, (index + 0.5) / ordered.length));
    return [name, ordered];
  });
}

function tableNode(table) {
  const rejected = findTable(table.quarantine)?.rows;
  const status = statusOf(table);
  const node = button(
    `node.${status.tone}`,
    () => openTable(table),
    element("b", table.name.slice(table.name.indexOf(".") + 1)),
    element(
      "span.size",
      table.version == null ? "no version" : counted(table.rows, "row"),
      rejected > 0 && element("em", ` · ${count(rejected)} rejected`),
    ),
    element(`span.dot.${status.tone}`),
  );
  node.title = `${table.name}: ${status.label}`;
  node.style.borderLeftColor = layerColour(table.name);
  return node;
}

function edgePath(from, to) {
  const left = (node) => [node.offsetLeft, node.offsetTop + node.offsetHeight / 2];
  const right = (node) => [node.offsetLeft + node.offsetWidth, left(node)[1]];
  if (from.parentNode !== to.parentNode) {
    return d3.linkHorizontal()({ source: right(from), target: left(to) });
  }
  const [[x, start], [, end]] = [left(from), left(to)];
  const out = x - Math.min(16 + Math.abs(end - start) / 14, 40);
  return d3.line().curve(d3.curveBasis)([
    [x, start],
    [out, start],
    [out, end],
    [x, end],
  ]);
}

function graph() {
  const nodes = new Map(mainTables.map((table) => [table, tableNode(table)]));
  const edges = mainTables.flatMap((to) =>
    inputsOf(to).map((from) => ({ from, to, path: svgElement("path", {}) })),
  );
  // These pass behind other tables, and must not seem to start there.
  for (const { from, to, path } of edges) {
    path.classList.toggle("far", Math.abs(layerNumber(to.name) - layerNumber(from.name)) > 1);
  }
  const columns = orderedLayers().map(([name, tables]) => {
    const title = element("h3", name, element("span", counted(tables.length, "table")));
    title.style.borderColor = layerColour(name);
    return element(
      "div.layer",
      title,
      element(
        "div",
        tables.map((table) => nodes.get(table)),
      ),
    );
  });
  const frame = element(
    "div.graph",
    svgElement(
      "svg",
      {},
      edges.map(({ path }) => path),
    ),
    columns,
  );
  const light = (table) => {
    const sides = table ? [reachable(table, inputsOf), reachable(table, readersOf)] : [];
    const onOneSide = (...ends) => sides.some((side) => ends.every((end) => side.has(end)));
    frame.classList.toggle("tracing", Boolean(table));
    nodes.forEach((node, other) => node.classList.toggle("lit", onOneSide(other)));
    edges.forEach(({ from, to, path }) => path.classList.toggle("lit", onOneSide(from, to)));
  };
  nodes.forEach((node, table) => {
    node.onmouseenter = node.onfocus = () => light(table);
    node.onmouseleave = node.onblur = () => light(null);
  });
  return whenSized(frame, () => {
    const shapes = edges.map(({ from, to }) => edgePath(nodes.get(from), nodes.get(to)));
    edges.forEach(({ path }, index) => path.setAttribute("d", shapes[index]));
  });
}

function showGraph(section) {
  const statuses = d3.groups(mainTables.map(statusOf), (status) => status.label);
  fill(
    section,
    heading(
      "Tables",
      "Rows flow to the right and down; a dashed line skips a layer. Point at a table for its lineage; click it for its details.",
      statuses.map(([label, all]) =>
        element("span.key", element(`span.dot.${all[0].tone}`), `${all.length} ${label}`),
      ),
    ),
    mainTables.length ? element("div.card.scrolls", graph()) : nothing("The lake has no tables."),
  );
}
