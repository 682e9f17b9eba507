// Draws each kind of panel with Grafana's own components.
import { type DataFrame, getFieldDisplayValues, type TimeRange } from '@grafana/data';
import { BigValueColorMode, BigValueGraphMode } from '@grafana/schema';
import { BigValue, TimeSeries, useTheme2 } from '@grafana/ui';
import { TableNG } from '@grafana/ui/unstable';
import type { ReactElement } from 'react';
import type { Panel } from './dashboard';

interface Props {
  panel: Panel;
  frames: DataFrame[];
  range: TimeRange;
  width: number;
  height: number;
}

export function PanelBody({ panel, frames, range, width, height }: Props): ReactElement {
  const theme = useTheme2();
  const { options, fieldConfig } = panel;
  if (frames.every(({ length }) => length === 0)) {
    return (
      <div data-empty style={{ width, height, display: 'grid', placeItems: 'center', color: theme.colors.text.secondary }}>
        {fieldConfig.defaults.noValue}
      </div>
    );
  }
  if (panel.type === 'table') {
    return (
      <div data-frames={frames.length} style={{ width, height }}>
        <TableNG data={frames[0]} width={width} height={height} sortBy={options.sortBy} enableVirtualization={false} />
      </div>
    );
  }
  if (panel.type === 'stat') {
    const [{ display }] = getFieldDisplayValues({ data: frames, reduceOptions: options.reduceOptions, fieldConfig, theme, replaceVariables: (text) => text });
    const value = { ...display, title: undefined };
    return <BigValue value={value} colorMode={BigValueColorMode.Value} graphMode={BigValueGraphMode.None} width={width} height={height} theme={theme} />;
  }
  return <TimeSeries frames={frames} structureRev={1} timeRange={range} timeZone="utc" legend={options.legend} options={options} width={width} height={height} />;
}
