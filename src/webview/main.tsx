import '@vscode/codicons/dist/codicon.css';
import './styles/base.css';
import './styles/page.css';
import { render } from 'preact';
import { App } from './app';

render(<App />, document.body);
