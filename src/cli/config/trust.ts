import type { TrustPreview } from "../../home/config.js";
import type { ProjectScope } from "../../scope.js";
import type { Cli } from "../cli.js";
import { cell, note, table, writeOut } from "../output.js";
import { entryRows, showMasked, showPath } from "./show.js";

export async function trust(cli: Cli, { revoke }: { revoke?: boolean }): Promise<void> {
  const { config, path, scope } = await cli.project();
  if (revoke) {
    await config.revokeTrust();
    const outcome = `${path} is not trusted. Only its deny and ask rules apply.`;
    return cli.print({ project: path, trusted: false }, () => cell(outcome));
  }
  const preview = await config.previewTrust();
  const wasTrusted = await config.isTrusted();
  if (!cli.json) await writeOut(`${describe(preview, scope)}\n\n`);
  for (const warning of preview.warnings) note(warning);
  if (!wasTrusted) {
    await cli.confirm("Trust this project, and what its files say later?").catch((error) => {
      // A failure's `plan` is printed beside the error with --json.
      throw Object.assign(error, { plan: { project: path, trusted: false, ...preview } });
    });
    await config.trust();
  }
  const outcome = `${path} is ${wasTrusted ? "already" : "now"} trusted. "belay trust --revoke" takes that back.`;
  await cli.print({ project: path, trusted: true, ...preview }, () => cell(outcome));
}

function describe({ settings, mcpServers, skills }: TrustPreview, project: ProjectScope): string {
  const rows = [
    ...entryRows(settings, project),
    ...Object.entries(mcpServers).map(([name, server]) => [".mcp.json", `server ${name}`, showMasked("", server)]),
    ...skills.map((file) => [showPath(file, project), "skill"]),
  ];
  if (rows.length === 0) return cell(`The files of ${project.root} grant nothing at present.`);
  return `${cell(`The files of ${project.root} hold these, which count only with trust:`)}\n\n${table(rows)}`;
}
