// Serves files on loopback, and opens them in a headless Chromium. NODE_PATH has playwright-core.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { extname, join } from 'node:path';

const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.mjs': 'text/javascript' };

// `folders` maps the first part of a URL's path to a directory. The path / is an empty page.
async function serve(folders) {
  const server = createServer(async (request, response) => {
    const [, folder, ...rest] = new URL(request.url, 'http://localhost').pathname.split('/');
    const file = rest.join('/') || 'index.html';
    try {
      const body = folder ? await readFile(join(folders[folder], file)) : '<!doctype html>';
      response.writeHead(200, {
        'content-type': TYPES[extname(file)] ?? 'application/octet-stream',
      });
      response.end(body);
    } catch {
      response.writeHead(404).end();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

// Returns a page, whose `goto` takes a path on the server, and a function that closes everything.
export async function openPage(folders) {
  const { chromium } = createRequire(import.meta.url)('playwright-core');
  const name = process.env.CHROMIUM ?? 'chromium';
  const browser = await chromium.launch({
    executablePath: execFileSync('sh', ['-c', 'command -v "$0"', name]).toString().trim(),
    args: ['--disable-gpu', '--disable-quic'],
  });
  const server = await serve(folders);
  const page = await browser.newPage({ baseURL: `http://127.0.0.1:${server.address().port}` });
  const close = async () => {
    await browser.close();
    server.close();
  };
  return { page, close };
}
