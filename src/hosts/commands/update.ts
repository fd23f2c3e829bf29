import { dirname } from "node:path";
import { install, installerOf, latestRelease, ownManifest } from "../../setup/updates.ts";
import { Fault } from "../../system/fault.ts";
import { inModelShell, PACKAGE_ROOT } from "../../system/package.ts";
import type { Answer, Console, Invocation } from "./console.ts";

export async function update({ options }: Invocation, io: Console): Promise<Answer> {
  const { name, version: current } = ownManifest();
  const { dialog, signal, progress } = io.actor;
  const release = await latestRelease(signal);
  const answer = (code: Answer["code"], text: string, installed = false): Answer => ({
    code,
    text,
    json: {
      current,
      latest: "version" in release ? release.version : null,
      state: release.kind,
      installed,
      message: text,
    },
  });
  if (release.kind === "unpublished")
    return answer(0, `Your registry has no ${name}, so there is nothing to update to.`);
  if (release.kind === "foreign")
    return answer(
      2,
      `The ${name} in your registry is not this project: its repository is ${release.repository || "not given"}. Nothing was installed.`,
    );
  if (release.kind === "current") return answer(0, `Belay ${current} is the latest.`);

  const again = io.name === "belay" ? "belay update" : "/update";
  const news = `Belay ${release.version} is out, and this is ${current}.`;
  if (options.check) return answer(0, `${news} Run \`${again}\`.`);
  if (inModelShell()) throw new Fault(`${news} Only a person may install it.`);
  const agentDir = dirname(dirname((await io.project()).userSettings));
  const installer = installerOf(`${name}@${release.version}`, io.startPi[0] ?? "", agentDir);
  if (!installer)
    return answer(
      2,
      `${news} This copy, in ${PACKAGE_ROOT}, was not installed from a registry: update it the way you got it.`,
    );
  const choice = options.yes
    ? "yes"
    : await dialog?.choose({
        title: `${news} Install it?`,
        body: installer.join(" "),
        options: { yes: "Install", no: "Not now" },
      });
  if (choice !== "yes") return answer(choice ? 0 : 3, `${news} To install it, run \`${again} --yes\`.`);

  progress?.(`Installing Belay ${release.version}`);
  await install(installer, release.version, signal);
  const restart =
    io.restart &&
    (await dialog?.choose({
      title: "Restart now? The conversation is kept.",
      options: { yes: "Restart", no: "Later" },
    }));
  if (restart === "yes") io.restart?.();
  return answer(
    0,
    `Installed Belay ${release.version}. A Belay that is running uses it once restarted. If you used \`belay setup\`, run \`belay setup update\` too.`,
    true,
  );
}
