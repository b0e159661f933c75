import { expect, test } from "vitest";
import { withShortIds } from "./short-id";

test.each([
  ["pvc-1acc4a55-3840-4946-a8c8-e604bf7f442a", "pvc-1acc…442a"],
  ["csi-04a9c616f29fb0c5654a88faad599c948bb0660d", "csi-04a9…660d"],
  ["vol-0a1b2c3d4e5f60718", "vol-0a1b2c3d4e5f60718"],
  ["data-elasticsearch-0", "data-elasticsearch-0"],
])("%s is shown as %s", (name, short) => expect(withShortIds(name)).toBe(short));
