// Numbers and times as text. Amounts stay digits from the lake to the page, and are never doubles.

function grouped(digits) {
  const [, sign, whole, rest] = /^(-?)(\d*)(.*)$/s.exec(digits);
  return sign + whole.replace(/\B(?=(\d{3})+$)/g, ",") + rest;
}

function count(number) {
  return grouped(String(number ?? 0));
}

function counted(number, noun) {
  return `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
}

// The first of some decimals less the others.
function exactDifference(decimals) {
  const parts = decimals.map((text) => text.split("."));
  const scale = Math.max(...parts.map(([, fraction = ""]) => fraction.length));
  const left = parts
    .map(([whole, fraction = ""]) => BigInt(whole + fraction.padEnd(scale, "0")))
    .reduce((sum, amount) => sum - amount);
  const digits = String(left < 0n ? -left : left).padStart(scale + 1, "0");
  const point = digits.length - scale;
  return (left < 0n ? "-" : "") + digits.slice(0, point) + (scale ? "." : "") + digits.slice(point);
}

// Only all is 100%, and only none is 0%.
function percent(part, whole) {
  if (!whole) return "–";
  if (part === 0 || part === whole) return part ? "100%" : "0%";
  const text = ((100 * part) / whole).toFixed(2);
  return { "0.00": "<0.01%", "100.00": ">99.99%" }[text] ?? `${text}%`;
}

function moment(micros) {
  return micros ? new Date(micros / 1000).toISOString().slice(0, 19).replace("T", " ") : "";
}

function duration(micros) {
  if (micros < 1e6) return `${(micros / 1e3).toFixed(micros < 1e4 ? 1 : 0)} ms`;
  return micros < 120e6 ? `${(micros / 1e6).toFixed(1)} s` : `${(micros / 60e6).toFixed(1)} min`;
}

function size(bytes) {
  const power = Math.min(Math.floor(Math.log10(bytes || 1) / 3), 4);
  return `${(bytes / 1000 ** power).toFixed(power ? 1 : 0)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

function words(name) {
  return name.replaceAll("_", " ").replace(/^[a-z]/, (letter) => letter.toUpperCase());
}

function shortened(text, most) {
  return text.length > most ? `${text.slice(0, most - 1)}…` : text;
}

function isNumber(column) {
  return /^(int|double|decimal)/.test(column.type);
}

// By a measure's format, such as #,##0.00 or 0.0%. It rounds half away from zero.
function formatted(text, format) {
  const [, before, groups, zeros = "", percentSign = "", after] =
    /^([^#0%]*)(#,##)?0(?:\.(0+))?( ?%)?(.*)$/s.exec(format);
  const number = /^(-?)(\d+)\.?(\d*)(?:e([-+]?\d+))?$/i.exec(text);
  if (!number) return text;
  const [, sign, whole, fraction, exponent = 0] = number;
  const shift = zeros.length + (percentSign ? 2 : 0) + Number(exponent) - fraction.length;
  const [amount, unit] = [BigInt(whole + fraction), 10n ** BigInt(Math.abs(shift))];
  const rounded = shift < 0 ? (amount + unit / 2n) / unit : amount * unit;
  const digits = String(rounded).padStart(zeros.length + 1, "0");
  const point = digits.length - zeros.length;
  const plain = digits.slice(0, point) + (zeros ? "." : "") + digits.slice(point);
  return (rounded ? sign : "") + before + (groups ? grouped(plain) : plain) + percentSign + after;
}

// Whole numbers that name something, as a year or an id does, get no separators.
function cellText(text, column) {
  if (text !== null && column.format) return formatted(text, column.format);
  const names = column.type === "int" && /(^|_)(id|key|sk|year|number)$/i.test(column.name);
  return text === null ? "NULL" : isNumber(column) && !names ? grouped(text) : text;
}
