// The example page, with the file that sql/block_list.sql wrote.
import assert from 'node:assert/strict';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { openPage } from './chromium.mjs';
import { build } from './sqlite.mjs';

const FILE = 'example/example_block_list.bloom';
const written = readFileSync(FILE);

const folders = { filter: 'node_modules/sqlite-bloom/filter', example: 'example' };
const { page, close } = await openPage(folders);
after(close);

async function load(bytes) {
  if (bytes) writeFileSync(FILE, bytes);
  else rmSync(FILE);
  await page.goto('/example/');
  await page.waitForFunction(() => !document.querySelector('output').value.startsWith('Loading'));
}

async function assertSays(pattern, ...texts) {
  for (const text of texts) {
    await page.getByLabel('Host name').fill(text);
    assert.match(await page.textContent('output'), pattern, `for ${text}`);
  }
}

test('a listed host is found however it is typed or pasted', async () => {
  await load(written);
  await page.keyboard.type('malware.example.net');
  assert.match(await page.textContent('output'), /^malware.example.net may be on the list\./);
  await assertSays(
    /^ads.example.com may be on the list\./,
    ...[
      'ADS.Example.com',
      ' ads.example.com. ',
      '\u200bads.example.com\u00a0',
      'ads.example.com:80',
    ],
    ...['https://me@Ads.example.com:8443/a?b=http://c.org', 'git+ssh://ADS.example.com/a'],
  );
  await assertSays(
    /^192.0.2.1 may be on the list\./,
    '192.0.2.1',
    'http://192.0.2.1/a',
    '192.0.2.1.',
  );
});

test('an address is found by its network, up to the edges', async () => {
  await load(written);
  await assertSays(/may be on the list, in 198.51.100.0\/24/, '198.51.100.0', '198.51.100.255');
  await assertSays(/definitely not/, '198.51.99.255', '198.51.101.0');

  await load(build(['/0', '0.0.0.0/0'], 'nocase', 1e-9));
  await assertSays(/in 0.0.0.0\/0/, '255.255.255.255');
  await load(build(['/31', '203.0.113.6/31', 'xn--bcher-kva.example'], 'nocase', 1e-9));
  await assertSays(/in 203.0.113.6\/31/, '203.0.113.7');
  await assertSays(/^xn--bcher-kva.example may be/, 'Bücher.example');
});

test('a host that is not listed is called so', async () => {
  await load(written);
  await assertSays(/definitely not on the list/, 'example.com', 'a.ads.example.com', '192.0.2.2');
});

test('text that is not one host gets advice and no answer', async () => {
  await load(written);
  await assertSays(
    /^Type one host name/,
    ...['192.0.2', '0192.0.2.1', '010.0.0.1', '192.0.2.256', '198.51.100.0/24', '/24', '::1'],
    ...['[::ffff:192.0.2.1]', 'a.com b.com', 'a.com,b.com', '*.example.com', '<b>x</b>', 'ads'],
  );
  await assertSays(/^$/, ' ');
});

test('a missing, cut or damaged file is named, and nothing can be checked', async () => {
  for (const [bytes, cause] of [
    [undefined, /the server answered 404/],
    [written.subarray(0, 1000), /cut short/],
    [written.map((byte, i) => (i === 1000 ? ~byte : byte)), /bits are damaged/],
    ['<!doctype html>', /expected a filter.*<!doctype html>/],
  ]) {
    await load(bytes);
    assert.match(await page.textContent('output'), cause);
    assert.equal(await page.isDisabled('input'), true);
  }
});
