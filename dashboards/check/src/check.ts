// Draws each dashboard against a Prometheus, and fails on what a reader could not use.
import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { type Browser, chromium, type Page } from 'playwright-core';
import { findFaults } from './faults';

const width = 1440;

const { values: flags, positionals: variables } = parseArgs({
  allowPositionals: true,
  options: {
    prometheus: { type: 'string', default: 'http://127.0.0.1:9090' },
    dashboards: { type: 'string', default: '../../deploy/chart/dashboards' },
    minutes: { type: 'string', default: '60' },
    pictures: { type: 'string' },
    chromium: { type: 'string', default: '/usr/bin/chromium' },
  },
});

/** Serves the page under the origin of Prometheus, and lets nothing but queries out. */
async function servePage(page: Page, origin: string): Promise<void> {
  const folders = { '/dist/': 'dist', '/dashboards/': flags.dashboards, '/public/build/': 'node_modules/@grafana/ui/dist/public' };
  await page.route('**/*', (route) => {
    const url = new URL(route.request().url());
    if (url.origin === origin && url.pathname.startsWith('/api/v1/')) {
      return route.continue();
    }
    if (url.pathname === '/') {
      return route.fulfill({ contentType: 'text/html; charset=utf-8', body: '<!doctype html><link rel="stylesheet" href="/dist/page.css"><body style="margin: 0"><script src="/dist/page.js"></script>' });
    }
    const file = Object.entries(folders)
      .filter(([prefix]) => url.pathname.startsWith(prefix))
      .map(([prefix, folder]) => path.join(folder, url.pathname.slice(prefix.length)))
      .find(existsSync);
    return file ? route.fulfill({ path: file }) : route.abort();
  });
}

/** Returns the faults of one dashboard with every row open or, given a file, draws it there as it first appears. */
async function draw(browser: Browser, name: string, picture?: string): Promise<string[]> {
  const { origin } = new URL(flags.prometheus);
  const page = await browser.newPage({ viewport: { width, height: 4000 } });
  const failed = new Promise<never>((_, reject) => page.on('pageerror', reject));
  const drawn = async (): Promise<string[]> => {
    await servePage(page, origin);
    await page.goto(`${origin}/?dashboard=${name}&minutes=${flags.minutes}&${variables.join('&')}${picture ? '' : '&open'}`, { timeout: 120_000 });
    const box = await page.locator('[data-grid]').boundingBox({ timeout: 120_000 });
    await page.waitForLoadState('networkidle');
    await page.evaluate(() => document.fonts.ready);
    if (picture && box) {
      await page.screenshot({ path: picture, clip: { x: 0, y: 0, width, height: box.y + box.height } });
    }
    return page.evaluate(findFaults);
  };
  try {
    return await Promise.race([drawn(), failed]);
  } catch (error) {
    return [String(error)];
  } finally {
    await page.close();
  }
}

const browser = await chromium.launch({ executablePath: flags.chromium, args: ['--disable-gpu', '--disable-background-networking', '--disable-component-update'] });
for (const name of readdirSync(flags.dashboards).map((file) => path.basename(file, '.json'))) {
  const faults = await draw(browser, name);
  if (flags.pictures) {
    faults.push(...(await draw(browser, name, path.join(flags.pictures, `${name}.png`))));
  }
  console.log(`${name}: ${faults.length === 0 ? 'ok' : ['', ...new Set(faults)].join('\n  ')}`);
  if (faults.length > 0) {
    process.exitCode = 1;
  }
}
await browser.close();
