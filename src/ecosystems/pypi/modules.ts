import { listLoaders } from '../loaders';

/** Those of Python 3, present and removed. */
export const STANDARD_MODULES =
  `__future__ __main__ _thread _typeshed abc aifc annotationlib argparse array ast asynchat
  asyncio asyncore atexit audioop base64 bdb binascii bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd
  code codecs codeop collections colorsys compileall compression concurrent configparser contextlib contextvars copy
  copyreg crypt csv ctypes curses dataclasses datetime dbm decimal difflib dis distutils doctest email encodings
  ensurepip enum errno faulthandler fcntl filecmp fileinput fnmatch fractions ftplib functools gc getopt getpass
  gettext glob graphlib grp gzip hashlib heapq hmac html http imaplib imghdr imp importlib inspect io ipaddress
  itertools json keyword lib2to3 linecache locale logging lzma mailbox mailcap marshal math mimetypes mmap
  modulefinder msvcrt multiprocessing netrc nntplib nt ntpath numbers opcode operator optparse os pathlib pdb pickle
  pickletools pipes pkgutil platform plistlib poplib posix posixpath pprint profile pstats pty pwd py_compile pyclbr
  pydoc pyexpat queue quopri random re readline reprlib resource rlcompleter runpy sched secrets select selectors
  shelve shlex shutil signal site smtpd smtplib sndhdr socket socketserver spwd sqlite3 sre_constants sre_parse ssl
  stat statistics string stringprep struct subprocess symtable sys sysconfig syslog tabnanny tarfile telnetlib
  tempfile termios textwrap threading time timeit tkinter token tokenize tomllib trace traceback tracemalloc tty
  turtle types typing unicodedata unittest urllib uu uuid venv warnings wave weakref webbrowser winreg winsound
  wsgiref xdrlib xml xmlrpc zipapp zipfile zipimport zlib zoneinfo`.split(/\s+/);

/** Well-known distributions whose modules can't be told from their names. */
const MODULES: Partial<Record<string, string>> = {
  'apache-airflow': 'airflow',
  'argon2-cffi': 'argon2',
  attrs: 'attr attrs',
  beautifulsoup4: 'bs4',
  biopython: 'Bio',
  cython: 'Cython cython',
  'django-cors-headers': 'corsheaders',
  'django-filter': 'django_filters',
  djangorestframework: 'rest_framework',
  'djangorestframework-simplejwt': 'rest_framework_simplejwt',
  dnspython: 'dns',
  fonttools: 'fontTools',
  gitpython: 'git',
  'google-api-python-client': 'googleapiclient',
  'google-auth': 'google.auth google.oauth2',
  grpcio: 'grpc',
  ipython: 'IPython',
  matplotlib: 'matplotlib mpl_toolkits pylab',
  'mysql-connector-python': 'mysql.connector',
  mysqlclient: 'MySQLdb',
  'opencv-contrib-python': 'cv2',
  'opencv-python': 'cv2',
  'opencv-python-headless': 'cv2',
  pillow: 'PIL',
  protobuf: 'google.protobuf',
  pycrypto: 'Crypto',
  pycryptodome: 'Crypto',
  pycryptodomex: 'Cryptodome',
  pygithub: 'github',
  pyjwt: 'jwt',
  pymongo: 'pymongo bson gridfs',
  pymupdf: 'fitz pymupdf',
  pynacl: 'nacl',
  pyopenssl: 'OpenSSL',
  pypdf2: 'PyPDF2',
  pyserial: 'serial',
  pyyaml: 'yaml',
  pyzmq: 'zmq',
  'scikit-image': 'skimage',
  'scikit-learn': 'sklearn',
  setuptools: 'setuptools pkg_resources',
  'websocket-client': 'websocket',
};

/** Well-known extras, which most lockfiles don't record unless they were asked for. */
export const findExtraUsers =
  listLoaders(`django: psycopg psycopg2 psycopg2-binary mysqlclient pillow argon2-cffi bcrypt jinja2 redis
  sqlalchemy: psycopg psycopg2 psycopg2-binary mysqlclient pymysql asyncpg aiosqlite pyodbc greenlet
  pandas: openpyxl xlrd xlsxwriter pyarrow lxml html5lib matplotlib jinja2 scipy
  beautifulsoup4: lxml html5lib
  starlette: python-multipart jinja2 itsdangerous httpx
  fastapi: python-multipart jinja2 email-validator httpx uvicorn
  pydantic: email-validator python-dotenv
  flask: python-dotenv
  celery: redis gevent eventlet
  gunicorn: gevent eventlet
  uvicorn: uvloop httptools websockets
  passlib: bcrypt argon2-cffi
  pyjwt: cryptography
  pymysql: cryptography
  requests: pysocks chardet
  urllib3: brotli pysocks
  httpx: h2 brotli`);

/** @param key The distribution's normalized name. */
export function guessModules(key: string): string[] {
  const bare = key.replace(/^(?:python|py|django)-|-(?:python|py|binary|cpu|gpu)$/g, '');
  const guesses = [key.replaceAll('-', '_'), key.replaceAll('-', '.'), bare.replaceAll('-', '_')];
  return MODULES[key]?.split(' ') ?? [...new Set(guesses)];
}
