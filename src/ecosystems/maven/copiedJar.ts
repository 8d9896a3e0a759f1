import { archiveReader } from '../copiedArchive';
import type { Reader } from '../dependency';

/** A jar's name has no group, so only the artifacts whose name implies one are checked. */
const GROUPS: readonly (readonly [RegExp, string])[] = [
  [/^log4j-(core|api)$/, 'org.apache.logging.log4j'],
  [/^(log4j|xalan|dom4j)$/, '$1'],
  [/^(commons-(beanutils|codec|collections|fileupload|httpclient|io|lang))$/, '$1'],
  [/^commons-(text|compress|collections4|configuration2|lang3)$/, 'org.apache.commons'],
  [/^jackson-(core|databind)$/, 'com.fasterxml.jackson.core'],
  [/^spring-(beans|context|core|expression|web|webflux|webmvc)$/, 'org.springframework'],
  [/^spring-security-(config|core|web)$/, 'org.springframework.security'],
  [/^struts2-core$/, 'org.apache.struts'],
  [/^tomcat-embed-(core|websocket)$/, 'org.apache.tomcat.embed'],
  [/^logback-(classic|core)$/, 'ch.qos.logback'],
  [/^shiro-(core|web)$/, 'org.apache.shiro'],
  [/^netty-(codec|codec-http2?|common|handler)$/, 'io.netty'],
  [/^bc(prov|pkix)-jdk\w+$/, 'org.bouncycastle'],
  [/^httpclient$/, 'org.apache.httpcomponents'],
  [/^snakeyaml$/, 'org.yaml'],
  [/^xstream$/, 'com.thoughtworks.xstream'],
  [/^fastjson$/, 'com.alibaba'],
  [/^gson$/, 'com.google.code.gson'],
  [/^guava$/, 'com.google.guava'],
  [/^h2$/, 'com.h2database'],
  [/^postgresql$/, 'org.postgresql'],
  [/^mysql-connector-java$/, 'mysql'],
];

const JAR = /^(?!(?:gradle|maven)-wrapper|.*-(?:sources|javadoc)\.jar$)(.+?)(?:-(\d+\.\d[\w.-]*))?\.jar$/i;

export const readCopiedJar: Reader = archiveReader(JAR, (artifact) => {
  const [pattern, group] = GROUPS.find(([each]) => each.test(artifact)) ?? [];
  return pattern && group && `${artifact.replace(pattern, group)}:${artifact}`;
});
