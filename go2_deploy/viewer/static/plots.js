// The viewer's two plots of the last ten seconds.
import { byId } from "./page.js";

/** @typedef {{ago_s: number[], commanded: number[], achieved: number[], torque_percent: number[]}} Series */

const SPAN_S = 10;
const [LEFT, BOTTOM] = [30, 12];

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
function shape(tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.textContent = text;
  return element;
}

/**
 * @param {string} id
 * @param {number[]} agoS
 * @param {Record<string, number[]>} lines By their class.
 * @param {[value: number, style: string][]} levels From the lowest to the highest.
 */
function plot(id, agoS, lines, levels) {
  const { width, height } = byId(id).getBoundingClientRect();
  const [low, high] = [levels[0][0], levels[levels.length - 1][0]];
  /** @param {number} value */
  const y = (value) => 4 + ((high - value) / (high - low)) * (height - BOTTOM - 4);
  /** @param {number[]} values */
  const points = (values) =>
    values.map((value, i) => `${width - (agoS[i] / SPAN_S) * (width - LEFT)},${y(value)}`).join(" ");
  byId(id).replaceChildren(
    ...levels.flatMap(([value, style]) => [
      shape("polyline", { class: style, points: `${LEFT},${y(value)} ${width},${y(value)}` }),
      shape("text", { x: LEFT - 4, y: y(value) + 3, "text-anchor": "end" }, String(value)),
    ]),
    shape("text", { x: LEFT, y: height }, `${SPAN_S} s ago`),
    shape("text", { x: width, y: height, "text-anchor": "end" }, "now"),
    ...Object.entries(lines).map(([style, values]) => shape("polyline", { class: style, points: points(values) })),
  );
}

/** @param {Series} series */
export function showPlots({ ago_s, commanded, achieved, torque_percent }) {
  const top = Math.ceil(2 * Math.max(0.5, ...commanded, ...achieved)) / 2;
  plot("speed-plot", ago_s, { commanded, achieved }, [
    [0, "axis"],
    [top, "axis"],
  ]);
  plot("torque-plot", ago_s, { torque: torque_percent }, [
    [0, "axis"],
    [50, "axis"],
    [100, "limit"],
  ]);
}
