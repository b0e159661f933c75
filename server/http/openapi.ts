import { z } from "zod";
import manifest from "@/package.json";
import { FAULT_STATUS } from "@/server/model/fault";
import { API_ROOT, routes } from "./routes";

type Schema = z.core.JSONSchema.BaseSchema;

function schemaOf(type: z.ZodType, io: "input" | "output", id: string, shared: Record<string, Schema>): Schema {
  // A schema's own definitions would dangle inside a larger document, so they move to its components.
  const text = JSON.stringify(z.toJSONSchema(type, { io, unrepresentable: "any" })).replaceAll(
    '"#/$defs/',
    `"#/components/schemas/${id}.${io}.`,
  );
  const { $defs = {}, $schema: _dialect, ...schema } = JSON.parse(text) as Schema;
  for (const [name, definition] of Object.entries($defs)) shared[`${id}.${io}.${name}`] = definition;
  return schema;
}

function json(schema: Schema): object {
  return { "application/json": { schema } };
}

/** Generated from the schemas that parse each operation's input. */
export function openApiDocument(): object {
  const error = z.object({
    error: z.object({
      code: z.enum(Object.keys(FAULT_STATUS)),
      message: z.string(),
      fields: z.record(z.string(), z.string()).optional(),
    }),
  });
  const schemas: Record<string, Schema> = {};
  schemas.Error = schemaOf(error, "output", "Error", schemas);
  const paths: Record<string, Record<string, object>> = {};

  for (const { name, operation, method, path, rawBody } of routes) {
    const { properties = {}, required = [] } = schemaOf(operation.input, "input", name, schemas);
    const inPath = (key: string): boolean => path.split("/").includes(`:${key}`);
    const inBody = (key: string): boolean => method === "POST" && !inPath(key) && (!rawBody || key === "body");
    const fields = Object.entries(properties);
    const body = {
      type: "object" as const,
      properties: Object.fromEntries(fields.filter(([key]) => inBody(key))),
      required: required.filter(inBody),
    };
    (paths[API_ROOT + path.replaceAll(/:(\w+)/g, "{$1}")] ??= {})[method.toLowerCase()] = {
      operationId: name,
      summary: operation.summary,
      description: `Needs the ${operation.role} role${operation.openToOwners ? ", or a sign-in with an owner's group" : ""}.`,
      parameters: fields.flatMap(([key, schema]) =>
        inBody(key)
          ? []
          : { name: key, in: inPath(key) ? "path" : "query", required: inPath(key) || required.includes(key), schema },
      ),
      ...(method === "POST" && { requestBody: { content: rawBody ? { "application/octet-stream": {} } : json(body) } }),
      responses: {
        200: {
          description: "Done",
          ...(operation.output && { content: json(schemaOf(operation.output, "input", `${name}.result`, schemas)) }),
        },
        default: { description: "Refused or failed", content: json({ $ref: "#/components/schemas/Error" }) },
      },
    };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Unberth", version: manifest.version },
    security: [{ bearer: [] }],
    paths,
    components: { schemas, securitySchemes: { bearer: { type: "http", scheme: "bearer" } } },
  };
}
