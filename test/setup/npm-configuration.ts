import { execSync } from "node:child_process";
import { inherited } from "../support/environment.ts";

/** How the developer's npm reaches its registry. A scratch home and prefix would hide that. */
export function npmConfiguration(): Record<string, string> {
  const network =
    /^(npm_config_.*(registry|proxy|ca|cafile|strict_ssl)|(https?|no)_proxy|node_extra_ca_certs|ssl_cert_.*)$/i;
  const places = ["userconfig", "globalconfig", "cache"].map((key) => [
    `npm_config_${key}`,
    execSync(`npm config get ${key}`, { encoding: "utf8" }).trim(),
  ]);
  return {
    ...inherited(Object.keys(process.env).filter((name) => network.test(name))),
    ...Object.fromEntries(places),
    npm_config_prefer_offline: "true",
  };
}
