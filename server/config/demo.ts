import { z } from "zod";
import { httpUrl } from "./fields";

/** Written by the demo's lab. It marks the dashboard as a demo and points to the staged incidents. */
export const demoConfig = z.strictObject({
  resetUrl: httpUrl.optional(),
  /** A POST tells the lab that Unberth is watching, and has asked the owners of the claims in `asks`. */
  watchingUrl: httpUrl.optional(),
  asks: z.array(z.strictObject({ source: z.string(), namespace: z.string(), name: z.string() })).default([]),
  incidents: z
    .array(
      z.strictObject({
        id: z.string(),
        title: z.string(),
        story: z.string(),
        link: z.string().startsWith("/"),
        featured: z.boolean().default(false),
        /** A POST to `url` does what a person would do outside Unberth for this claim, as `namespace/name`. */
        fix: z.strictObject({ title: z.string(), claim: z.string(), url: httpUrl }).optional(),
      }),
    )
    .default([]),
});
