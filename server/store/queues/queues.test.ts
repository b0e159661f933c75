import { expect, test } from "vitest";
import { Store } from "@/server/store/store";
import { databasesForFile, TEST_DIALECT } from "@/testing/database";
import { openQueues } from "./index";

const databases = databasesForFile();

// The race is narrow, so it is run on several new databases.
test.runIf(TEST_DIALECT === "postgresql")("replicas that start together all open the queues", async () => {
  const refusals: unknown[] = [];
  for (let round = 0; round < 8; round++) {
    const options = await databases.next();
    const stores = await Promise.all(Array.from({ length: 6 }, () => Store.open(options)));
    const opened = await Promise.allSettled(stores.map((store) => openQueues(store)));
    await Promise.all(
      opened.map((each) => (each.status === "fulfilled" ? each.value.close() : refusals.push(each.reason.message))),
    );
    await Promise.all(stores.map((store) => store.close()));
  }
  expect(refusals).toEqual([]);
});
