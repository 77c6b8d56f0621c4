// Edits wait in the browser's storage until the server has said that it stored them.

const RETRY_MS = 1000;
let latest = 0;

export class Outbox {
  constructor(store, dataset, onChange) {
    this.prefix = `earmark edit ${JSON.stringify(store)} `;
    this.url = `/api/edit?${new URLSearchParams({ dataset })}`;
    this.onChange = onChange;
    this.offline = false;
    this.refusal = "";
    this.sent = Promise.resolve();
    this.flush();
  }

  // One key for each edit, so that two tabs cannot overwrite each other's.
  waiting() {
    return Object.keys(localStorage).filter((key) => key.startsWith(this.prefix)).sort();
  }

  add(edit) {
    const uid = crypto.randomUUID();
    latest = Math.max(Date.now(), latest + 1);
    localStorage.setItem(`${this.prefix}${latest} ${uid}`, JSON.stringify({ ...edit, uid }));
    this.flush();
    return uid;
  }

  flush() {
    this.sent = this.sent.then(async () => {
      for (let key; (key = this.waiting()[0]); ) {
        this.offline = !(await this.send(key).catch(() => false));
        this.onChange();
        if (this.offline) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    });
  }

  async send(key) {
    const body = localStorage.getItem(key);
    const response = await fetch(this.url, { method: "POST", body });
    const answer = await response.json();
    if (response.status === 400) {
      // Sending it again cannot help, and it must not hold up the rest. It is kept all the same.
      this.refusal = `A correction was not stored: ${answer.error}`;
      localStorage.setItem(`refused ${key}`, body);
    } else if (!answer.stored) return false;
    localStorage.removeItem(key);
    return true;
  }
}
