// Stands in for Grafana's Prometheus data source, whose licence keeps it out of this project.
import { createDataFrame, type DataFrame, FieldType } from '@grafana/data';
import type { Panel, Target, Variable } from './dashboard';

const scrapeSeconds = 15;

interface Series {
  metric: Record<string, string>;
  value?: [number, string];
  values?: [number, string][];
}

export class Prometheus {
  /** The text that each variable stands for. */
  readonly values = new Map<string, string>();

  /** The times are in seconds. */
  constructor(
    readonly from: number,
    readonly to: number,
  ) {}

  /** Gives each variable the value that was chosen, else All, else the first that it offers. */
  async resolve(variables: Variable[], chosen: URLSearchParams): Promise<void> {
    for (const variable of variables.filter(({ type }) => type === 'query')) {
      const [, selector, label] = /^label_values\((.+), (\w+)\)$/.exec(this.interpolate(variable.query)) ?? [];
      const offered = await this.get<string[]>(`label/${label}/values`, { 'match[]': selector, start: this.from, end: this.to });
      this.values.set(variable.name, chosen.get(variable.name) ?? variable.allValue ?? offered[0] ?? '');
    }
  }

  async frames(panel: Panel): Promise<DataFrame[]> {
    const step = Math.max(scrapeSeconds, Math.ceil((this.to - this.from) / (panel.maxDataPoints ?? Infinity)));
    const answers = panel.targets.map(async (target) => {
      const query = this.interpolate(target.expr.replaceAll('$__rate_interval', `${Math.max(4 * scrapeSeconds, step + scrapeSeconds)}s`));
      const { result } = target.instant
        ? await this.get<{ result: Series[] }>('query', { query, time: this.to })
        : await this.get<{ result: Series[] }>('query_range', { query, start: this.from, end: this.to, step });
      return target.format === 'table'
        ? [tableFrame(result, target, panel.targets.length > 1)]
        : result.map((series) => seriesFrame(series, target, step));
    });
    return (await Promise.all(answers)).flat();
  }

  private interpolate(text: string): string {
    return text.replace(/\$([a-z_]\w*)/g, (_, name: string) => {
      const value = this.values.get(name);
      if (value === undefined) {
        throw new Error(`there is no variable $${name}`);
      }
      return value;
    });
  }

  private async get<T>(path: string, parameters: Record<string, string | number>): Promise<T> {
    const query = new URLSearchParams(Object.entries(parameters).map(([name, value]) => [name, String(value)]));
    const reply = (await (await fetch(`/api/v1/${path}?${query}`)).json()) as { data: T; error?: string };
    if (reply.error) {
      throw new Error(reply.error);
    }
    return reply.data;
  }
}

function tableFrame(result: Series[], { refId }: Target, oneOfSeveral: boolean): DataFrame {
  const labels = [...new Set(result.flatMap(({ metric }) => Object.keys(metric)))].sort();
  return createDataFrame({
    refId,
    fields: [
      { name: 'Time', type: FieldType.time, values: result.map(({ value }) => Number(value?.[0]) * 1000) },
      ...labels.map((name) => ({ name, type: FieldType.string, values: result.map(({ metric }) => metric[name] ?? '') })),
      { name: oneOfSeveral ? `Value #${refId}` : 'Value', type: FieldType.number, values: result.map(({ value }) => Number(value?.[1])) },
    ],
  });
}

function seriesFrame({ metric, value, values }: Series, { refId, legendFormat }: Target, step: number): DataFrame {
  const points = values ?? (value ? [value] : []);
  const displayNameFromDS = legendFormat?.replace(/{{(\w+)}}/g, (_, label: string) => metric[label] ?? '');
  return createDataFrame({
    refId,
    fields: [
      { name: 'Time', type: FieldType.time, config: { interval: step * 1000 }, values: points.map(([at]) => at * 1000) },
      { name: 'Value', type: FieldType.number, labels: metric, config: { displayNameFromDS }, values: points.map(([, text]) => Number(text)) },
    ],
  });
}
