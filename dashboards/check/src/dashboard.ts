// The part of a dashboard's JSON that the checker reads.
import type { DataTransformerConfig, FieldConfigSource, ReduceDataOptions } from '@grafana/data';
import type { TableSortByFieldState, VizLegendOptions } from '@grafana/schema';

export interface Dashboard {
  title: string;
  templating: { list: Variable[] };
  panels: Panel[];
}

export interface Variable {
  name: string;
  label: string;
  type: string;
  query: string;
  hide?: number;
  allValue?: string;
}

export interface Panel {
  id: number;
  type: 'stat' | 'table' | 'timeseries' | 'row';
  title: string;
  description?: string;
  gridPos: { x: number; y: number; w: number; h: number };
  targets: Target[];
  maxDataPoints?: number;
  transformations?: DataTransformerConfig[];
  fieldConfig: FieldConfigSource;
  options: { sortBy?: TableSortByFieldState[]; reduceOptions: ReduceDataOptions; legend: VizLegendOptions };
  /** The panels of a folded row. */
  panels?: Panel[];
}

export interface Target {
  refId: string;
  expr: string;
  instant?: boolean;
  format?: string;
  legendFormat?: string;
}

/** Returns the panels on the page. An opened row pushes down what follows it. */
export function layOut(dashboard: Dashboard, openRows: boolean): Panel[] {
  const shown: Panel[] = [];
  let pushed = 0;
  for (const panel of dashboard.panels) {
    const group = [panel, ...(openRows ? (panel.panels ?? []) : [])];
    shown.push(...group.map((one) => ({ ...one, gridPos: { ...one.gridPos, y: one.gridPos.y + pushed } })));
    pushed += bottomOf(group) - bottomOf([panel]);
  }
  return shown;
}

export function bottomOf(panels: Panel[]): number {
  return Math.max(...panels.map(({ gridPos }) => gridPos.y + gridPos.h));
}
