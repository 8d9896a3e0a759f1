import path from 'node:path';
import { uniqBy } from 'es-toolkit';
import type { Entry, Listing } from '../dependency';
import { spanAt } from '../lines';
import type { ReadContext } from '../readContext';

/**
 * Each package, then what its banner or its file calls it, if that is something else. Only these names count as
 * published: any other may be the project's own, which must not be sent to OSV.
 */
const LIBRARIES = [
  ['@fancyapps/fancybox', 'fancybox', 'jquery.fancybox'],
  ['angular', 'angularjs'],
  ['angular-sanitize'],
  ['axios'],
  ['backbone'],
  ['bootbox'],
  ['bootstrap', 'bootstrap.bundle'],
  ['bootstrap-select'],
  ['bootstrap-table'],
  ['chart.js', 'chart.bundle', 'chart.umd'],
  ['ckeditor4', 'ckeditor'],
  ['codemirror'],
  ['crypto-js', 'cryptojs'],
  ['d3'],
  ['datatables.net', 'datatables', 'jquery.datatables'],
  ['dojo'],
  ['dompurify', 'purify'],
  ['ejs'],
  ['handlebars', 'handlebars.runtime'],
  ['highcharts', 'highcharts js'],
  ['highlight.js'],
  ['jquery', 'jquery javascript library', 'jquery.slim'],
  ['jquery-migrate', 'jquery migrate'],
  ['jquery-mobile', 'jquery mobile', 'jquery.mobile'],
  ['jquery-ui', 'jquery ui', 'jquery.ui'],
  ['jquery-validation', 'jquery validation plugin', 'jquery.validate'],
  ['js-yaml'],
  ['jspdf'],
  ['jszip'],
  ['katex'],
  ['knockout', 'knockout javascript library'],
  ['lodash', 'lo-dash', 'lodash.core'],
  ['markdown-it'],
  ['marked'],
  ['mathjax'],
  ['mermaid'],
  ['moment', 'moment-with-locales'],
  ['moment-timezone'],
  ['mustache'],
  ['prismjs', 'prism'],
  ['quill', 'quill editor'],
  ['react'],
  ['react-dom'],
  ['requirejs'],
  ['select2'],
  ['showdown'],
  ['socket.io-client', 'socket.io'],
  ['summernote'],
  ['swiper'],
  ['tinymce'],
  ['ua-parser-js', 'uaparser', 'ua-parser'],
  ['underscore', 'underscore-umd'],
  ['video.js'],
  ['vue', 'vue.global', 'vue.runtime'],
] as const;

const PACKAGES = new Map<string, string>(
  LIBRARIES.flatMap((titles) => titles.map((title) => [title, titles[0]] as const)),
);

const VERSION = String.raw`\d{1,5}\.\d{1,5}\.\d{1,5}(?:-(?:alpha|beta|rc)[.\d]{0,5})?`;

/** A comment that starts with a name and a version. A sentence that only mentions a library does not. */
const BANNER = new RegExp(
  String.raw`(?:/\*|^//)[\s/*!]{0,40}(?:@(?:license|preserve)[\s*!]{1,20})?` +
    String.raw`([a-z][\w.-]{0,40}(?: [a-z][a-z.]{1,20}){0,2}?)[\s/*!,-]{1,20}(?:@?version[ :]{1,3}|v)?(${VERSION})(?![\w+]| (?!copyright|by |custom|built)[a-z]+[ ,])`,
  'gim',
);

const FILE_NAME = new RegExp(
  String.raw`^(.+?)(?:[-._@]v?(${VERSION}))?((?:[.-](?:min|slim|pack|custom|prod|production|development))*)\.[cm]?js$`,
);

/** Lodash 4 has its version only in the code. */
const LODASH = /@license[\s*]{1,10}Lodash (?:<https:\/\/)?lodash\.com/;
const LODASH_VERSION = /\bVERSION ?= ?["'](4\.\d+\.\d+)["']|=["'](4\.\d+\.\d+)["']/;

/** A script that may be a copy of a library, or a bundle of several. */
export function readCopiedScript(text: string, context: ReadContext): Listing {
  const base = path.basename(context.file).toLowerCase();
  const [, stem = '', namedVersion, suffix = ''] = FILE_NAME.exec(base) ?? [];
  const named = findPackage(stem);
  const banners = [...text.matchAll(BANNER)].flatMap(
    ({ 0: banner, 1: title = '', 2: version = '', index }) => {
      const known = findPackage(title);
      // The other packages of React and AngularJS have the banner of the main one.
      const name =
        known && named?.startsWith(`${known}-`) && known !== 'jquery' && index < 10 ? named : known;
      const span = spanAt(index + banner.indexOf(title), title);
      return name ? [published(name, version, span)] : index === 0 ? [unpublished(title, span)] : [];
    },
  );
  const lodash = LODASH.exec(text);
  const [, full, minified] = (lodash && LODASH_VERSION.exec(text.slice(lodash.index))) ?? [];
  const found = [
    ...banners,
    ...(lodash
      ? [published('lodash', full ?? minified ?? namedVersion ?? null, spanAt(lodash.index, lodash[0]))]
      : []),
  ];
  // A folder such as `jquery-3.4.1` or `jquery/3.4.1` can give the version too.
  const folder = path.dirname(context.file).toLowerCase().split(/[\\/]/).slice(-3).join('/');
  const folderVersion = new RegExp(`^[-@/]v?(${VERSION})(?:/|$)`).exec(folder.split(stem).at(-1) ?? '')?.[1];
  const version = namedVersion ?? folderVersion ?? null;
  const top = { start: 0, end: 0 };
  const isNamedCopy =
    (version !== null || suffix.includes('min')) && !found.some(({ name }) => name === named);
  const entries = isNamedCopy
    ? [...found, named ? published(named, version, top) : unpublished(stem, top)]
    : found;
  return {
    entries: uniqBy(entries, (each) => `${each.name} ${each.version}`),
    isUnrelated: entries.length === 0,
  };
}

function findPackage(title: string): string | undefined {
  const name = title.toLowerCase();
  return PACKAGES.get(name) ?? PACKAGES.get(name.replace(/\.js$/, ''));
}

function published(name: string, version: string | null, span: Entry['span']): Entry {
  return { name, version, span, source: 'registry', direct: true };
}

/** It is not checked, but it rules out "not used" for a package of that name. */
function unpublished(title: string, span: Entry['span']): Entry {
  return { name: title.toLowerCase().replaceAll(' ', '-'), version: null, span, source: 'workspace' };
}
