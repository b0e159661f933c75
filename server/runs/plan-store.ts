import type { Registry } from "@/server/extension-points/registry";
import { Fault } from "@/server/model/fault";
import { sha256 } from "@/server/model/hash";
import { PLAN_FORMAT, type Plan } from "@/server/model/plan";
import type { AuthScope, Principal } from "@/server/model/principal";
import { DAY } from "@/server/model/words";
import { upgraded } from "@/server/playbooks/upgrade";
import { storableText, type Prisma } from "@/server/store/connection";
import { insertRows } from "@/server/store/insert-rows";
import type { Store, Transaction } from "@/server/store/store";
import { scopesOf, type ChainNamespaces } from "./auth-scopes";

const PLANS_IN_MEMORY = 8;
const UNAPPLIED_PLANS_LAST_MS = 7 * DAY;

export interface StoredPlan {
  plan: Plan;
  hash: string;
  createdById: string;
  createdBy: string;
  storedAt: number;
  namespaces: ChainNamespaces;
  places: AuthScope[];
}

function storedPlanOf(
  { id, format, hash, body, createdById, createdBy, createdAt, ...row }: Prisma.PlanGetPayload<object>,
  registry: Registry,
): StoredPlan {
  if (format !== PLAN_FORMAT)
    throw new Fault("blocked", `Plan ${id} has format ${format}, which this version of Unberth does not know.`);
  if (sha256(body) !== hash) throw new Fault("refused", `Plan ${id} was changed in the database after it was made.`);
  const plan = upgraded(JSON.parse(body) as Plan, registry);
  const namespaces = JSON.parse(row.namespaces) as ChainNamespaces;
  return { plan, hash, createdById, createdBy, storedAt: createdAt, namespaces, places: scopesOf(plan, namespaces) };
}

/** Plans never change once stored, so the few last read are kept parsed for the pages that follow a run. */
export class PlanStore {
  private readonly recent = new Map<string, StoredPlan>();

  constructor(
    private readonly store: Store,
    private readonly registry: Registry,
  ) {}

  async put(plan: Plan, namespaces: ChainNamespaces, by: Principal): Promise<StoredPlan> {
    const body = JSON.stringify(plan);
    const row = {
      id: plan.id,
      format: plan.format,
      hash: sha256(body),
      createdById: by.id,
      createdBy: storableText(by.name),
      namespaces: JSON.stringify(namespaces),
      body,
    };
    const stored = storedPlanOf({ ...row, createdAt: 0 }, this.registry);
    const storedAt = await this.store.write(async ({ db, now }) => {
      await db.plan.create({ data: { ...row, createdAt: now }, select: { id: true } });
      const data = stored.places.map(({ source, namespace }) => ({
        planId: plan.id,
        source,
        namespace: namespace ?? "",
      }));
      await insertRows(db, "PlanPlace", data);
      return now;
    });
    return this.keep({ ...stored, storedAt });
  }

  async get(id: string): Promise<StoredPlan | null> {
    const known = this.recent.get(id);
    if (known) return this.keep(known);
    const row = await this.store.db.plan.findUnique({ where: { id } });
    return row && this.keep(storedPlanOf(row, this.registry));
  }

  private keep(stored: StoredPlan): StoredPlan {
    this.recent.delete(stored.plan.id);
    this.recent.set(stored.plan.id, stored);
    for (const id of [...this.recent.keys()].slice(0, -PLANS_IN_MEMORY)) this.recent.delete(id);
    return stored;
  }
}

/** The wizard makes a plan for each choice tried, and most are never applied. */
export async function dropUnappliedPlans({ db, now }: Transaction): Promise<void> {
  await db.plan.deleteMany({ where: { run: null, createdAt: { lt: now - UNAPPLIED_PLANS_LAST_MS } } });
}
