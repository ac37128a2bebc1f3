/** Whether nobody on the network can read or change what is sent there: it is https, or stays on this machine. */
export function isPrivateChannel(address: string): boolean {
  const url = URL.parse(address);
  if (url?.protocol === "https:") return true;
  return url?.protocol === "http:" && /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname);
}
