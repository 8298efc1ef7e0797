// Checks what the user types against the filter that sql/block_list.sql writes. The comment at the
// top of that file defines the filter's keys.
import { open } from '../filter/index.js';

const FILTER_URL = 'example_block_list.bloom';

const input = /** @type {HTMLInputElement} */ (document.querySelector('input'));
const output = /** @type {HTMLOutputElement} */ (document.querySelector('output'));

/**
 * Returns the host as the list spells it, or undefined if the text has none. The URL parser lowers
 * the case, gives an international name its xn-- form, and drops a port and a path.
 * @param {string} text
 */
function hostOf(text) {
  const url = `http://${text.replace(/^[a-z][a-z\d+.-]*:\/\//i, '')}`;
  if (!URL.canParse(url)) return undefined;
  const host = new URL(url).hostname.replace(/\.+$/, '');
  // The parser also reads 10.1 and 010.0.0.1 as addresses, and a network's /24 as a path.
  if (/^[\d./]+$/.test(text) && text.replace(/[./]$/, '') !== host) return undefined;
  return /^[\w-]+(\.[\w-]+)+$/.test(host) ? host : undefined;
}

/**
 * Lists the keys that would block a host: itself, and for an address the networks around it.
 * @param {import('../filter/index.d.ts').Filter} filter
 * @param {string} host
 */
function keysOf(filter, host) {
  const keys = [host];
  if (!/^[\d.]+$/.test(host)) return keys;
  const address = host.split('.').reduce((sum, byte) => sum * 256 + Number(byte), 0);
  for (let length = 0; length < 32; length++) {
    if (!filter.check(`/${length}`)) continue; // the list has no network of this length
    const first = address - (address % 2 ** (32 - length));
    keys.push(`${[24, 16, 8, 0].map((shift) => (first >>> shift) & 255).join('.')}/${length}`);
  }
  return keys;
}

/**
 * @param {import('../filter/index.d.ts').Filter} filter
 * @param {string} text
 */
function verdict(filter, text) {
  if (text === '') return '';
  const host = hostOf(text);
  if (!host) return 'Type one host name like ads.example.com, or one IPv4 address like 192.0.2.1.';
  const key = keysOf(filter, host).find((candidate) => filter.check(candidate));
  if (!key) return `${host} is definitely not on the list.`;
  return `${host} may be on the list${key === host ? '' : `, in ${key}`}. Ask the real list.`;
}

try {
  const response = await fetch(FILTER_URL);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  const filter = open(await response.arrayBuffer());
  // Pasted text can bring invisible characters with it.
  const show = () => (output.value = verdict(filter, input.value.replace(/\p{Cf}/gu, '').trim()));
  input.addEventListener('input', show);
  input.disabled = false;
  input.focus();
  show();
} catch (error) {
  output.value = `Cannot load ${FILTER_URL}: ${/** @type {Error} */ (error).message}`;
}
