// Starts one `krender lsp` for each workspace folder, and shows what a file renders to.

import * as vscode from "vscode";
import { ExecuteCommandRequest, LanguageClient } from "vscode-languageclient/node";

type Part = "rendered" | "diff";
type Preview = Record<Part, string>;

const SCHEME = "krender";
const FILES = "**/{*.yaml,*.yml,*.json,*.tpl,*.env,Kustomization,krender.toml}";

/** Each client registers the commands of its server, and VS Code takes a command only once. So `activate` does that. */
class Client extends LanguageClient {
  override registerFeature(feature: Parameters<LanguageClient["registerFeature"]>[0]): void {
    if (!("registrationType" in feature && feature.registrationType.method === ExecuteCommandRequest.method)) {
      super.registerFeature(feature);
    }
  }
}

const clients = new Map<string, Client>();

async function start(folder: vscode.WorkspaceFolder): Promise<void> {
  const command = vscode.workspace.getConfiguration("krender").get("path", "krender");
  // In brackets, a character of the folder's name is no part of the glob's syntax.
  const top = folder.uri.fsPath.replaceAll("\\", "/").replace(/[*?{}[\]]/g, "[$&]");
  const documentSelector = [{ scheme: "file", pattern: `${top}/${FILES}` }];
  const client = new Client("krender", { command, args: ["lsp"], options: { cwd: vscode.env.appRoot } }, {
    documentSelector,
    workspaceFolder: folder,
  });
  clients.set(folder.uri.toString(), client);
  await client.start();
}

async function stop(folder: vscode.WorkspaceFolder): Promise<void> {
  const client = clients.get(folder.uri.toString());
  clients.delete(folder.uri.toString());
  await client?.stop();
}

function clientOf(file: vscode.Uri | undefined): Client | undefined {
  const folder = file && vscode.workspace.getWorkspaceFolder(file);
  return folder && clients.get(folder.uri.toString());
}

/** A preview's URI has the file in its query, and the part in its fragment. */
class Previews implements vscode.TextDocumentContentProvider {
  private readonly changes = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changes.event;

  async provideTextDocumentContent(uri: vscode.Uri, token: vscode.CancellationToken): Promise<string> {
    const request = { command: "krender.render", arguments: [uri.query] };
    const client = clientOf(vscode.Uri.parse(uri.query));
    const preview: Preview | null = await client?.sendRequest(ExecuteCommandRequest.type, request, token);
    if (!preview) {
      return "# This file is in no folder of the workspace.\n";
    }
    return preview[uri.fragment as Part] || "No differences from the last commit.\n";
  }

  refresh(): void {
    for (const document of vscode.workspace.textDocuments) {
      if (document.uri.scheme === SCHEME) {
        this.changes.fire(document.uri);
      }
    }
  }

  async show(part: Part, file = vscode.window.activeTextEditor?.document.uri): Promise<void> {
    if (!file) {
      return;
    }
    const path = file.path + (part === "diff" ? ".diff" : ".rendered.yaml");
    const uri = vscode.Uri.from({ scheme: SCHEME, path, query: file.toString(), fragment: part });
    this.changes.fire(uri);
    await vscode.window.showTextDocument(uri, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true, preview: false });
  }
}

async function fetchMissing(): Promise<void> {
  const own = clientOf(vscode.window.activeTextEditor?.document.uri);
  const asked = own ? [own] : [...clients.values()];
  const progress = { location: vscode.ProgressLocation.Notification, title: "krender: fetching", cancellable: true };
  await vscode.window.withProgress(progress, (_, token) =>
    Promise.all(asked.map((client) => client.sendRequest(ExecuteCommandRequest.type, { command: "krender.fetch" }, token))),
  );
}

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const previews = new Previews();
  context.subscriptions.push(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, previews),
    vscode.workspace.onDidSaveTextDocument(() => previews.refresh()),
    vscode.workspace.onDidChangeWorkspaceFolders(({ added, removed }) =>
      Promise.all([...removed.map(stop), ...added.map(start)]),
    ),
    vscode.commands.registerCommand("krender.showRendered", () => previews.show("rendered")),
    vscode.commands.registerCommand("krender.showDiff", () => previews.show("diff")),
    vscode.commands.registerCommand("krender.fetchMissing", fetchMissing),
    // The server's code actions name these two.
    vscode.commands.registerCommand("krender.fetch", fetchMissing),
    vscode.commands.registerCommand("krender.show", async (file: string) => {
      await previews.show("diff", vscode.Uri.parse(file));
      await previews.show("rendered", vscode.Uri.parse(file));
    }),
  );
  await Promise.all((vscode.workspace.workspaceFolders ?? []).map(start));
}

export async function deactivate(): Promise<void> {
  await Promise.all([...clients.values()].map((client) => client.stop()));
}
