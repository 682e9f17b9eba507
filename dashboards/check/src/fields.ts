// Runs a panel's transformations and overrides, with Grafana's own code.
import {
  applyFieldOverrides,
  cacheFieldDisplayNames,
  type DataFrame,
  FieldColorModeId,
  FieldConfigOptionsRegistry,
  type FieldConfigPropertyItem,
  type FieldConfigSource,
  type GrafanaTheme2,
  standardTransformers,
  standardTransformersRegistry,
  transformDataFrame,
  type TransformerRegistryItem,
} from '@grafana/data';
import { lastValueFrom } from 'rxjs';
import type { Panel } from './dashboard';

const standardOptions = ['unit', 'min', 'max', 'decimals', 'displayName', 'noValue', 'links', 'mappings', 'thresholds', 'color'];
const customOptions = ['width', 'minWidth', 'align', 'filterable', 'cellOptions', 'drawStyle', 'lineWidth', 'lineInterpolation', 'showPoints'];

/** Grafana's server fills this registry. Call it once. */
export function registerTransformers(): void {
  const byID = new Map(Object.values(standardTransformers).map((transformer) => [transformer.id, transformer]));
  standardTransformersRegistry.setInit(() =>
    [...byID].map(([id, transformer]) => ({ id, name: id, transformation: async () => transformer }) as unknown as TransformerRegistryItem),
  );
}

export async function prepare(panel: Panel, frames: DataFrame[], theme: GrafanaTheme2): Promise<DataFrame[]> {
  const transformations = panel.transformations ?? [];
  const fieldConfigRegistry = optionsRegistry();
  // Grafana passes over what it does not know, so a misspelt name would go unnoticed. These throw.
  transformations.forEach(({ id }) => standardTransformersRegistry.get(id));
  panel.fieldConfig.overrides.flatMap(({ properties }) => properties).forEach(({ id }) => fieldConfigRegistry.get(id));

  const data = await lastValueFrom(transformDataFrame(transformations, frames));
  const prepared = applyFieldOverrides({
    data,
    fieldConfig: withPluginDefaults(panel),
    fieldConfigRegistry,
    theme,
    timeZone: 'utc',
    replaceVariables: (text) => text,
  });
  cacheFieldDisplayNames(prepared);
  return prepared;
}

function optionsRegistry(): FieldConfigOptionsRegistry {
  const option = (path: string, isCustom: boolean): FieldConfigPropertyItem =>
    ({ id: isCustom ? `custom.${path}` : path, name: path, path, isCustom, process: (value: unknown) => value, shouldApply: () => true }) as unknown as FieldConfigPropertyItem;
  return new FieldConfigOptionsRegistry(() => [
    ...standardOptions.map((path) => option(path, false)),
    ...customOptions.map((path) => option(path, true)),
  ]);
}

function withPluginDefaults({ type, fieldConfig }: Panel): FieldConfigSource {
  const defaults = structuredClone(fieldConfig.defaults);
  for (const step of defaults.thresholds?.steps ?? []) {
    step.value ??= -Infinity;
  }
  if (type === 'timeseries') {
    defaults.color ??= { mode: FieldColorModeId.PaletteClassic };
    defaults.custom = { drawStyle: 'line', lineWidth: 1, showPoints: 'never', ...defaults.custom };
  }
  return { ...fieldConfig, defaults };
}
