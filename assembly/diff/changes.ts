import { Change, ChangeType, Severity } from "../layout-details";
import { mix, Table } from "../table";

/** The table of changes as it is written. Rows of one type and key make one change. */
export class Changes {
  table: Table = new Table(Change.Columns);
  private groups: Map<i64, i32> = new Map<i64, i32>();

  add(type: ChangeType, key: i64, severity: Severity, old: i32, now: i32, before: i32 = -1, after: i32 = -1): void {
    const table = this.table;
    const row = table.add();
    const groupKey = mix(key, type);
    if (!this.groups.has(groupKey)) this.groups.set(groupKey, row);
    const group = this.groups.get(groupKey);
    table.set(Change.Type, row, type);
    table.set(Change.Group, row, group);
    table.set(Change.Old, row, old);
    table.set(Change.New, row, now);
    table.set(Change.Before, row, before);
    table.set(Change.After, row, after);
    table.set(Change.Severity, group, max(table.get(Change.Severity, group), severity));
  }
}
