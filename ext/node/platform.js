'use strict';

/** Only a diagnostic report says which C library Node runs on. */
function hasGlibc() {
  const report = /** @type {NodeJS.ProcessReport & {excludeNetwork?: boolean}} */ (process.report);
  const { excludeNetwork } = report;
  report.excludeNetwork = true; // or it would look up the host name of every open socket
  try {
    const { header } = /** @type {{header: object}} */ (report.getReport());
    return 'glibcVersionRuntime' in header;
  } finally {
    report.excludeNetwork = excludeNetwork;
  }
}

const system = process.platform === 'linux' && !hasGlibc() ? 'linux-musl' : process.platform;

/** This platform's directory in lib, such as linux-x64 or linux-musl-arm64. */
exports.platform = `${system}-${process.arch}`;
