import type { Command } from 'commander';
import { Failure } from '../../server/failure.js';
import { urlWith } from '../../server/urls.js';
import { integer, setting } from '../options.js';

/** Throws a Failure, since commander's own message would repeat a mistaken URL with its password. */
function hostAndPort(flag: string, example: string): (text: string) => string {
  return (text) => {
    const isAddress = (part: string) => /^[\w.-]+:[1-9]\d*$/.test(part) && URL.canParse(`tcp://${part}`);
    if (text.split(flag === '--zookeeper' ? ',' : ';').every(isAddress)) return text;
    throw new Failure(`${flag} must be host:port, such as ${example}.`);
  };
}

export function addCompareCommand(program: Command): void {
  const command = program
    .command('compare')
    .description('run the classic flash-sale strategies and the engine side by side');
  const servers = {
    '--database <url>': [
      'mysql://… or postgres://…; required',
      urlWith('--database', 'mysql', 'postgres', 'postgresql'),
    ],
    '--redis <url>': ['redis://… or rediss://…', urlWith('--redis', 'redis', 'rediss')],
    '--rabbitmq <url>': ['amqp://… or amqps://…', urlWith('--rabbitmq', 'amqp', 'amqps')],
    '--rocketmq <host:port>': ['the gRPC proxy of RocketMQ 5', hostAndPort('--rocketmq', '127.0.0.1:8081')],
    '--zookeeper <host:port>': ['one server, or several with commas', hostAndPort('--zookeeper', '127.0.0.1:2181')],
  } as const;
  for (const [flags, [help, parse]] of Object.entries(servers))
    command.addOption(setting(flags, help).argParser(parse));
  command
    .option('--only <names>', 'strategies to run, separated by commas')
    .option('--stock <n>', 'units on sale', integer(1, 1_000_000), 4000)
    .option('--buyers <n>', 'distinct buyers (default: twice the stock)', integer(1, 2_000_000))
    .option('--concurrency <n>', 'clicks under way in each process', integer(1, 5000), 1000)
    .option('--svg <file>', 'write a chart')
    .option('--json', 'print an array in place of the table')
    .action(async (flags) => (await import('../compare/run.js')).runCompare(flags));
}
