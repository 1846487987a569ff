// Charts, in one look. A double places a mark; the text that goes with it is exact.

const PALETTE = [
  "#27598e",
  "#e08e2b",
  "#2f9490",
  "#b5485d",
  "#7a68b3",
  "#6b9b37",
  "#8693a3",
  "#5aa9dd",
  "#8c5e3c",
  "#d078b0",
];
const RULE_COLOUR = "#e9edf2";
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 6 });

Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.color = "#566273";
Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;

function plot(label, height, configuration) {
  const canvas = element("canvas");
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", label);
  const frame = element("div.plot", canvas);
  frame.style.height = `${height}px`;
  return whenSized(frame, () => {
    const gone = Object.values(Chart.instances).filter((chart) => !chart.canvas.isConnected);
    gone.forEach((chart) => chart.destroy());
    if (canvas.isConnected && !Chart.getChart(canvas)) new Chart(canvas, configuration);
  });
}

function valueAxis(format) {
  return {
    beginAtZero: true,
    grid: { color: RULE_COLOUR, drawBorder: false },
    ticks: { maxTicksLimit: 6, callback: format },
  };
}

function labelAxis(labels, horizontal) {
  const callback = (index) => shortened(labels[index] ?? "", innerWidth < 600 ? 22 : 36);
  return {
    type: "category",
    grid: { display: false },
    ticks: { maxRotation: 0, autoSkip: !horizontal, autoSkipPadding: 16, callback },
  };
}

// Each of `series` has a `label`, and for each of `labels` one of `values` and of `texts`.
// `places`, for a line, spaces the labels as numbers, which `placeText` turns back into text.
function seriesChart({ title, type, labels, series, horizontal, places, placeText, tick }) {
  const stacked = type === "stacked";
  const whole = series.every(({ values }) => values.every((value) => !(value % 1)));
  const datasets = series.map(({ label, values, colour }, index) => ({
    label,
    data: places ? values.map((y, at) => ({ x: places[at], y })) : values,
    borderColor: colour ?? PALETTE[index % PALETTE.length],
    backgroundColor: colour ?? PALETTE[index % PALETTE.length],
    borderWidth: type === "line" ? 1.75 : 0,
    pointRadius: labels.length > 45 ? 0 : 2.5,
    maxBarThickness: 44,
    spanGaps: true,
  }));
  const along = { ...labelAxis(labels, horizontal), stacked, offset: true };
  if (places) {
    Object.assign(along, { type: "linear", bounds: "data", offset: false });
    Object.assign(along.ticks, { callback: placeText, precision: 0, includeBounds: false });
  }
  const across = { ...valueAxis(tick ?? compact.format), stacked };
  if (whole && !tick) across.ticks.precision = 0;
  const callbacks = {
    title: ([item]) => labels[item?.dataIndex],
    label: (item) => `${item.dataset.label}: ${series[item.datasetIndex].texts[item.dataIndex]}`,
  };
  const filter = (item) => series[item.datasetIndex].texts[item.dataIndex] != null;
  const height = horizontal ? Math.max(230, 60 + 22 * labels.length) : 230;
  return plot(title, height, {
    type: type === "line" ? "line" : "bar",
    data: { labels, datasets },
    options: {
      indexAxis: horizontal ? "y" : "x",
      interaction: { mode: "index", intersect: false, axis: horizontal ? "y" : "x" },
      scales: horizontal ? { y: along, x: across } : { x: along, y: across },
      plugins: {
        legend: {
          display: series.length > 1 || stacked,
          position: "bottom",
          labels: { boxWidth: 10, boxHeight: 10 },
        },
        tooltip: { callbacks, filter },
      },
    },
  });
}
