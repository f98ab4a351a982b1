import { crc32, deflateRawSync } from "node:zlib";

export interface ZipEntry {
  name: string;
  content: Buffer;
}

function integers(bytes: 2 | 4, ...values: number[]): Buffer {
  const buffer = Buffer.alloc(bytes * values.length);
  for (const [index, value] of values.entries()) buffer.writeUIntLE(value, index * bytes, bytes);
  return buffer;
}

const VERSION = 20;
const UTF8_NAMES = 0x800;
const DEFLATE = 8;
const FIRST_DAY = 0x21;

/** A zip file whose bytes depend only on the entries. */
export function zip(entries: ZipEntry[]): Buffer {
  const files: Buffer[] = [];
  const directory: Buffer[] = [];
  let offset = 0;
  for (const { name, content } of entries) {
    const path = Buffer.from(name);
    const data = deflateRawSync(content, { level: 1 });
    const header = Buffer.concat([
      integers(2, VERSION, UTF8_NAMES, DEFLATE, 0, FIRST_DAY),
      integers(4, crc32(content), data.length, content.length),
      integers(2, path.length, 0),
    ]);
    const file = Buffer.concat([integers(4, 0x04034b50), header, path, data]);
    files.push(file);
    directory.push(integers(4, 0x02014b50), integers(2, VERSION), header, integers(2, 0, 0, 0));
    directory.push(integers(4, 0, offset), path);
    offset += file.length;
  }
  const listing = Buffer.concat(directory);
  const count = integers(2, 0, 0, entries.length, entries.length);
  const end = [integers(4, 0x06054b50), count, integers(4, listing.length, offset), integers(2, 0)];
  return Buffer.concat([...files, listing, ...end]);
}
