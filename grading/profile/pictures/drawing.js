// What the pictures share. Text only ever enters the page as text.
'use strict';

const WARP = 32;
const WIDTH = 1040;
const LANES = Array.from({length: WARP}, (_, lane) => lane);
const pictures = {};

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) node.append(child);
  return node;
}

function element(name, attributes = {}, ...children) {
  return filled(document.createElement(name), attributes, children);
}

function shape(name, attributes, ...children) {
  return filled(document.createElementNS('http://www.w3.org/2000/svg', name), attributes, children);
}

function box(x, y, width, height, look, more = {}) {
  return shape('rect', {x, y, width, height, class: look, ...more});
}

function words(x, y, text, look = '') {
  return shape('text', {x, y, class: look}, String(text));
}

function drawing(width, height, description, shapes) {
  const attributes = {viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': description};
  return shape('svg', attributes, shapes);
}

function plural(count, noun) {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

function lanesIn(mask) {
  return LANES.filter((lane) => mask >>> lane & 1);
}

function coordinates(indices, extent) {
  const dimensions = extent[2] > 1 ? 3 : extent[1] > 1 ? 2 : 1;
  return dimensions === 1 ? `${indices[0]}` : `(${indices.slice(0, dimensions).join(', ')})`;
}

function threadName(thread, block) {
  const row = Math.floor(thread / block[0]);
  return coordinates([thread % block[0], row % block[1], Math.floor(row / block[1])], block);
}

function lineName(portrait, line) {
  const [label, source] = portrait.lines[line];
  return label ? `${label}: ${source.slice(0, 80)}` : source;
}

// A row of labelled inputs. The browser's own can all be worked with a keyboard.
function controls(onChange, inputs) {
  const row = element('div', {class: 'controls'});
  for (const [label, input] of Object.entries(inputs)) {
    input.setAttribute('aria-label', label);
    input.addEventListener('input', () => onChange(label));
    row.append(element('label', {}, label, input));
  }
  return row;
}

// It keeps the choice if that is still on offer.
function offer(select, choices) {
  const chosen = select.value;
  select.replaceChildren(...choices.map(([value, name]) => element('option', {value}, name)));
  if (choices.some(([value]) => String(value) === chosen)) select.value = chosen;
  return select;
}

function key(looks) {
  const entries = Object.entries(looks);
  return element(
    'p', {class: 'key'},
    entries.map(([look, name]) => element('span', {}, element('i', {class: look}), name)));
}

function verdict() {
  return element('p', {class: 'verdict', 'aria-live': 'polite'});
}
