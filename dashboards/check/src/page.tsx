// The page that draws one dashboard. Its query has the dashboard's name, the minutes to show, and any variables.
import { createTheme, type DataFrame, dateTime, type TimeRange } from '@grafana/data';
import { GlobalStyles, PanelChrome, ThemeContext } from '@grafana/ui';
import type { CSSProperties, ReactElement } from 'react';
import { createRoot } from 'react-dom/client';
import { bottomOf, type Dashboard, layOut, type Panel } from './dashboard';
import { prepare, registerTransformers } from './fields';
import { PanelBody } from './panels';
import { Prometheus } from './prometheus';

// Grafana's grid, in pixels.
const [margin, gap, rowHeight, columns] = [16, 8, 38, 24];

function Placed({ panel, frames, range }: { panel: Panel; frames: DataFrame[]; range: TimeRange }): ReactElement {
  const columnWidth = (window.innerWidth - 2 * margin + gap) / columns;
  const { x, y, w, h } = panel.gridPos;
  const style: CSSProperties = { position: 'absolute', left: x * columnWidth, top: y * rowHeight };
  if (panel.type === 'row') {
    return <h5 style={{ ...style, paddingTop: gap }}>› {panel.title}</h5>;
  }
  return (
    <div data-panel={panel.title} style={style}>
      <PanelChrome title={panel.title} description={panel.description} width={w * columnWidth - gap} height={h * rowHeight - gap} padding={panel.type === 'timeseries' ? 'md' : 'none'}>
        {(width, height) => <PanelBody panel={panel} frames={frames} range={range} width={width} height={height} />}
      </PanelChrome>
    </div>
  );
}

async function draw(query: URLSearchParams): Promise<void> {
  const theme = createTheme();
  const dashboard = (await (await fetch(`/dashboards/${query.get('dashboard')}.json`)).json()) as Dashboard;
  const now = Math.floor(Date.now() / 1000);
  const prometheus = new Prometheus(now - 60 * Number(query.get('minutes')), now);
  const [from, to] = [dateTime(prometheus.from * 1000), dateTime(now * 1000)];
  await prometheus.resolve(dashboard.templating.list, query);

  const panels = layOut(dashboard, query.has('open'));
  const frames = await Promise.all(
    panels.map(async (panel) => {
      try {
        return panel.type === 'row' ? [] : await prepare(panel, await prometheus.frames(panel), theme);
      } catch (cause) {
        throw new Error(`${panel.title}: ${String(cause)}`, { cause });
      }
    }),
  );
  createRoot(document.body.appendChild(document.createElement('main'))).render(
    <ThemeContext.Provider value={theme}>
      <GlobalStyles />
      <header style={{ padding: margin }}>
        <h4>{dashboard.title}</h4>
        {dashboard.templating.list
          .filter(({ name, hide }) => !hide && prometheus.values.get(name))
          .map(({ name, label, allValue }) => (
            <span key={name} style={{ marginRight: 2 * margin }}>
              {label}: <b>{prometheus.values.get(name) === allValue ? 'All' : prometheus.values.get(name)}</b>
            </span>
          ))}
      </header>
      <div data-grid style={{ position: 'relative', margin: `0 ${margin}px`, height: bottomOf(panels) * rowHeight + gap }}>
        {panels.map((panel, i) => (
          <Placed key={panel.id} panel={panel} frames={frames[i]} range={{ from, to, raw: { from, to } }} />
        ))}
      </div>
    </ThemeContext.Provider>,
  );
}

registerTransformers();
void draw(new URLSearchParams(window.location.search));
