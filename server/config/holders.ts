import { z } from "zod";

/** A kind of object that holds the claims which it names. */
export const holderConfig = z
  .strictObject({
    apiVersion: z.string().regex(/^([a-z0-9.-]+\/)?v[a-z0-9]+$/, 'must be as in a manifest, such as "example.com/v1"'),
    kind: z.string().regex(/^[A-Z][A-Za-z0-9]*$/, 'must be as in a manifest, such as "Backup"'),
    plural: z
      .string()
      .regex(/^[a-z][a-z0-9-]*$/, 'must be as "kubectl api-resources" shows it, such as "backups"')
      .optional(),
    path: z
      .string()
      .transform((path) => path.replace(/^\$?\./, "").replaceAll(/\[\*?\]/g, ""))
      .pipe(
        z
          .string()
          .regex(/^[\w-]+(\.[\w-]+)+$/, 'must be a dotted path to the name of a PVC, such as "spec.storage.claimName"'),
      ),
    clusterScoped: z.boolean().default(false),
  })
  .transform(({ plural, ...holder }) => ({ ...holder, plural: plural ?? usualPlural(holder.kind) }));

/** One kind of custom resource, or every kind of one API group. */
export const resourceName = z
  .string()
  .regex(
    /^(\*|[a-z][a-z0-9-]*)(\.[a-z0-9-]+){2,}$/,
    'must be a name that "kubectl get crd" shows, such as "orders.acme.cert-manager.io", or "*." and an API group',
  );

function usualPlural(kind: string): string {
  const name = kind.toLowerCase();
  if (/[^aeiou]y$/.test(name)) return `${name.slice(0, -1)}ies`;
  return /(s|x|z|ch|sh)$/.test(name) ? `${name}es` : `${name}s`;
}
