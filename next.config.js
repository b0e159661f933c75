/** @type {import("next").NextConfig} */
export default {
  poweredByHeader: false,
  devIndicators: false,
  agentRules: false,
  turbopack: { root: import.meta.dirname },
  images: { unoptimized: true },
  // `npm run typecheck` covers the server too, and a user's first start should not wait for it.
  typescript: { ignoreBuildErrors: true },
  // The build reads from the maps which packages were bundled, and ships none. A package's own maps would hide its name.
  productionBrowserSourceMaps: true,
  experimental: {
    // Or the first page to be asked for would wait for all the others to load.
    preloadEntriesOnStart: false,
    agentUpgrade: false,
    turbopackInputSourceMaps: false,
    serverActions: { bodySizeLimit: "8mb" },
  },
};
